"""The `csreplica` command: argument parsing and printing only.
Each command imports what it needs when it runs, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from csreplica import __version__
from csreplica.cli import book, classroom, figures, recover


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\n")  # one line, without the usage


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="csreplica", description="Two papers on compressed sensing, replicated.")
    parser.add_argument("--version", action="version", version=f"csreplica {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (book, figures, recover, classroom):
        module.add_commands(commands)
    options = parser.parse_args(argv)
    try:
        return int(options.run(options) or 0)
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        message = " ".join(str(error).split()) or type(error).__name__
        print(f"csreplica: error: {message}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        print("csreplica: interrupted", file=sys.stderr)
        return 130
