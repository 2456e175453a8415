"""The grader's hold on one sandboxed process: its limits, and starting it again."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time

import psutil  # type: ignore[import-untyped]

from csreplica.classroom.isolation import sandbox
from csreplica.classroom.isolation.channel import Message

MAX_REPLY_BYTES = 64 * 2**20
MAX_PROCESSES = 32
START_SECONDS = 120.0
TIME, MEMORY, CRASH = "ran out of time", "ran out of memory", "ended the Python process"


class Stopped(Exception):
    """The process broke a limit or died, and is gone. The message says which."""


def family(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []


def memory_of(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0


class Process:
    """Runs `main` of the module `runner` or `examiner`.

    After a stop, `start` makes a new process and repeats the requests in `history`, so only the
    cell that was at fault is lost.
    """

    def __init__(
        self, module: str, limits: sandbox.Limits, withhold: bool, cancel: threading.Event
    ) -> None:
        self.history: list[Message] = []
        main = f"from csreplica.classroom.isolation.{module} import main"
        self._code = f"{main}; main({limits.megabytes}, {withhold})"
        self._limits, self._withhold, self._cancel = limits, withhold, cancel
        self._cleanup: contextlib.ExitStack | None = None
        self._cause = CRASH

    def start(self, deadline: float) -> None:
        """Make sure that the process is running, by this reading of `time.monotonic`."""
        if self._cleanup:
            return
        stack = self._cleanup = contextlib.ExitStack()
        home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        arguments, environment = sandbox.command(self._code, self._limits, self._withhold, home)
        self._socket, theirs = socket.socketpair()
        stack.enter_context(self._socket)
        with theirs:
            child = subprocess.Popen(
                arguments,
                env=environment,
                cwd=home,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._cause, done = CRASH, threading.Event()
        watch = threading.Thread(target=self._watch, args=(child.pid, done), daemon=True)
        watch.start()
        for step in (child.wait, watch.join, done.set):  # they run last to first
            stack.callback(step)
        self.ask(None, START_SECONDS)
        for request in self.history:
            reply = self.ask(request, deadline - time.monotonic())
            while "forward" in reply:
                reply = self.ask({}, deadline - time.monotonic())

    def _watch(self, pid: int, done: threading.Event) -> None:
        """The limit on each process's memory does not stop code that starts many processes."""
        try:
            while not (done.wait(0.5) or self._cancel.is_set()):
                members = family(pid)
                if len(members) > MAX_PROCESSES:
                    self._cause = "started too many processes"
                    return
                if sum(map(memory_of, members)) > self._limits.megabytes * 2**20:
                    self._cause = MEMORY
                    return
        finally:
            for member in family(pid):
                with contextlib.suppress(psutil.Error):
                    member.kill()
            with contextlib.suppress(OSError):  # orphans, which only a sandbox would have ended
                os.killpg(pid, signal.SIGKILL)

    def stop(self) -> None:
        if self._cleanup:
            self._cleanup.close()
        self._cleanup = None

    def _receive(self, deadline: float) -> Message:
        data = bytearray()
        while not data.endswith(b"\n"):
            self._socket.settimeout(max(deadline - time.monotonic(), 1e-6))
            chunk = self._socket.recv(2**20)
            data += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if not chunk or len(data) > MAX_REPLY_BYTES:
                raise Stopped("produced too much output" if chunk else self._cause)
        if not isinstance(reply := json.loads(data), dict):
            raise Stopped(CRASH)
        if "MemoryError" in str(reply.get("kinds")):  # what it took may still be held
            raise Stopped(MEMORY)
        return reply

    def ask(self, request: Message | None, seconds: float) -> Message:
        """Send a request, if there is one, and wait for the reply."""
        deadline = time.monotonic() + seconds
        try:
            if request is not None:
                self._socket.settimeout(max(seconds, 1e-6))
                self._socket.sendall(json.dumps(request).encode() + b"\n")
            return self._receive(deadline)
        except (Stopped, OSError, ValueError, RecursionError) as error:
            self.stop()
            cause = str(error) if isinstance(error, Stopped) else self._cause
            raise Stopped(TIME if isinstance(error, TimeoutError) else cause) from None
