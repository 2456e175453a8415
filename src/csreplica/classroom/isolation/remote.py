"""How a test reaches the names that a student defined, which live in another process."""

import base64
import builtins
from collections.abc import Iterator
from typing import Any

from csreplica.classroom.isolation import values
from csreplica.classroom.isolation.channel import Channel, Message


class StudentStopped(BaseException):
    """Not an Exception, so that a test which expects an error cannot take this for one."""


def request(channel: Channel, message: Message) -> Any:
    reply = channel.exchange({"forward": message})
    if "value" in reply:
        return values.decode(reply["value"], lambda number: Remote(channel, number))
    if "error" not in reply:
        raise StudentStopped
    # The nearest built-in class, so that a test can expect a ValueError, say.
    kinds = [getattr(builtins, str(name), None) for name in reply["kinds"]]
    errors = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Exception)]
    raise (errors or [RuntimeError])[0](str(reply["message"]))


class Remote:
    """A student's function or object. Comparisons are not passed on, so it cannot rig them."""

    def __init__(self, channel: Channel, number: int) -> None:
        self._channel, self._number = channel, number

    def _ask(self, action: str, /, *args: Any, **kwargs: Any) -> Any:
        import cloudpickle  # type: ignore[import-untyped]

        arguments = base64.b64encode(cloudpickle.dumps(((self, *args), kwargs))).decode()
        return request(self._channel, {"action": action, "arguments": arguments})

    def __reduce__(self) -> tuple[Any, ...]:
        return values.kept, (self._number,)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._ask("call", *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # NumPy would take `__array_interface__` for a memory address
            raise AttributeError(name)
        return self._ask("attribute", name)

    def __getitem__(self, key: Any) -> Any:
        return self._ask("item", key)

    def __len__(self) -> int:
        return int(self._ask("length"))

    def __iter__(self) -> Iterator[Any]:
        yield from self._ask("list")

    def __repr__(self) -> str:
        return "<an object in the student's notebook>"
