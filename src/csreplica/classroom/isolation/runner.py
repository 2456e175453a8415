"""The student's process: it runs cells as Jupyter would, then answers the tests' requests.

Nothing here is trusted, since the student's code can change all of it. It holds no hidden test
and decides no mark.
"""

import base64
import contextlib
import copy
import io
import operator
import pickle
import sys
import traceback
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from csreplica.classroom.isolation import values
from csreplica.classroom.isolation.channel import MAX_TEXT, Channel, Message

ACTIONS: dict[str, Any] = {
    "call": operator.call,
    "attribute": getattr,
    "item": operator.getitem,
    "length": len,
    "list": list,
}


class Withheld(ModuleType):
    """Importing a withheld part of the package is harmless. Calling it is an error."""

    def __getattr__(self, name: str) -> "Withheld":
        if name.startswith("__"):
            raise AttributeError(name)
        return Withheld(f"{self.__name__}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        raise RuntimeError(f"{self.__name__} is not available in grading: write your own")


class WithheldFinder:
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name.startswith("csreplica.") and not name.startswith("csreplica.classroom"):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Withheld(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is no code to run."""


class Head(io.StringIO):
    """Keeps the start of what is printed, so that printing cannot use up the memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_TEXT - self.tell())])
        return len(text)


class Shell(InteractiveShell):  # type: ignore[misc]
    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` calls this; there is no event loop to start."""

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """The reply carries the error."""

    showsyntaxerror = showtraceback


def describe(error: BaseException) -> Message:
    kinds = [kind.__name__ for kind in type(error).__mro__]
    text = "".join(traceback.format_exception_only(error)).strip()[:MAX_TEXT]
    text = text.replace("_IncompleteInputError", "SyntaxError")  # its private name in Python 3.13
    return {"error": text, "kinds": kinds, "message": str(error)[:MAX_TEXT]}


def run_cell(shell: Shell, source: str) -> Message:
    printed = Head()
    with (
        capture_output(stdout=False, stderr=False) as captured,
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
    ):
        result = shell.run_cell(source)
    images = []
    for data in (output.data for output in captured.outputs):
        if png := data.get("image/png"):
            images.append(png if isinstance(png, str) else base64.b64encode(png).decode())
        else:
            printed.write(f"{data.get('text/plain', '')}\n")
    error = result.error_before_exec or result.error_in_exec
    return {"text": printed.getvalue(), "images": images} | (describe(error) if error else {})


def main(megabytes: int, withhold: bool) -> None:
    channel = Channel(megabytes)
    if withhold:
        sys.meta_path.insert(0, WithheldFinder())
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    snapshots: dict[str, dict[str, Any]] = {}

    def answer(request: Message) -> Message:
        match request:
            case {"run": source}:
                return run_cell(shell, source)
            case {"save": test, "names": names}:
                # Tests run last, but must see the variables as they are at this point.
                saved = snapshots[test] = dict(shell.user_ns)
                for name in set(names) & set(saved):
                    with contextlib.suppress(Exception):  # a module, say, cannot be copied
                        saved[name] = copy.deepcopy(saved[name])
                return {}
            case {"restore": test}:
                shell.user_ns.clear()
                shell.user_ns.update(snapshots[test])
                return {}
        try:
            if "name" in request:
                if request["name"] not in shell.user_ns:
                    raise NameError(f"name {request['name']!r} is not defined")
                return {"value": values.encode(shell.user_ns[request["name"]])}
            args, kwargs = pickle.loads(base64.b64decode(request["arguments"]))
            return {"value": values.encode(ACTIONS[request["action"]](*args, **kwargs))}
        except BaseException as error:
            return describe(error)

    channel.serve(answer)
