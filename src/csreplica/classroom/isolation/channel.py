"""A sandboxed process's end of its line to the grader: one JSON object a line, in turns."""

import json
import os
import socket
import sys
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]
MAX_TEXT = 4000  # characters of a cell's output that are kept


class Channel:
    """Takes over the socket that came as standard input, and applies the memory limit."""

    def __init__(self, megabytes: int) -> None:
        import resource  # not on Windows, where this module must still import

        self._file = socket.socket(fileno=os.dup(0)).makefile("rwb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":  # macOS does not enforce this limit
            resource.setrlimit(resource.RLIMIT_AS, (megabytes * 2**20,) * 2)

    def exchange(self, message: Message) -> Message:
        self._file.write(json.dumps(message).encode() + b"\n")
        self._file.flush()
        if not (line := self._file.readline()):
            os._exit(0)
        reply: Message = json.loads(line)
        return reply

    def serve(self, answer: Callable[[Message], Message]) -> None:
        reply: Message = {}
        while True:
            reply = answer(self.exchange(reply))
