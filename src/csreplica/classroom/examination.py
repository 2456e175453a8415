"""One submission, run and tested.

First every cell runs in the student's process, as "Run All" would, and what it shows is kept for
the feedback. Only then do the tests run, in a process of their own. So the student's code never
holds a hidden test, and nothing that it learns from being tested can reach the feedback.
"""

import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from IPython.core.inputtransformer2 import TransformerManager

from csreplica.classroom.course import Cell
from csreplica.classroom.isolation.channel import MAX_TEXT, Message
from csreplica.classroom.isolation.process import START_SECONDS, Process, Stopped
from csreplica.classroom.isolation.sandbox import Limits

# A whole submission may take this many times the limit of one cell, beside its time to start.
CELLS_OF_TIME = 15
MAX_IMAGES, MAX_IMAGE_BYTES = 6, 2**21


@dataclass(frozen=True)
class Output:
    text: str = ""
    error: str = ""
    images: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Mark:
    """`reason` is for the student. `detail` may quote a hidden test, so it is never shown them."""

    points: float
    reason: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Examination:
    """`failure` says why there are no marks. `stopped` is whether any limit was reached."""

    outputs: dict[str, Output] = field(default_factory=dict)
    marks: dict[str, Mark] = field(default_factory=dict)
    failure: str = ""
    stopped: bool = False


def output_in(reply: Message) -> Output:
    """The reply is the student's to shape, so take only text and base64 from it."""
    images = reply.get("images")
    pngs = [str(image).strip() for image in images[:MAX_IMAGES]] if isinstance(images, list) else []
    return Output(
        str(reply.get("text", ""))[:MAX_TEXT],
        str(reply.get("error", ""))[:MAX_TEXT],
        [png for png in pngs if len(png) < MAX_IMAGE_BYTES and re.fullmatch(r"[\w+/=]+", png)],
    )


class Sitting:
    """The two processes of one submission, and what they have produced so far."""

    def __init__(self, withhold: bool, limits: Limits, cancel: threading.Event) -> None:
        self.student = Process("runner", limits, withhold, cancel)
        self.examiner = Process("examiner", limits, False, cancel)
        self.seconds, self.cancel = limits.seconds, cancel
        self.deadline = time.monotonic() + CELLS_OF_TIME * limits.seconds + START_SECONDS
        self.outputs: dict[str, Output] = {}
        self.stops: dict[str, str] = {}

    def ready(self) -> None:
        if time.monotonic() > self.deadline or self.cancel.is_set():
            raise Stopped("ran out of time as a whole")
        self.student.start(self.deadline)

    def run(self, cell: Cell, source: str, seconds: float) -> None:
        requests: list[Message] = [{"run": source}]
        if cell.role == "test":
            # Only visible names are sent: the others would tell of the hidden tests.
            requests.insert(0, {"save": cell.id, "names": re.findall(r"\w+", source)})
        self.ready()
        try:
            for request in requests:
                self.outputs[cell.id] = output_in(self.student.ask(request, seconds))
                self.student.history.append(request)
        except Stopped as stop:
            self.stops[cell.id] = f"Your code {stop}."
            self.outputs[cell.id] = Output(error=self.stops[cell.id])

    def tell_examiner(self, cell: Cell) -> Message:
        """Pass the examiner's requests to the student's process until the cell is done."""
        source = TransformerManager().transform_cell(cell.source)
        request = {"role": cell.role, "source": source, "points": cell.points}
        patience, left = max(START_SECONDS, self.seconds), self.seconds
        self.examiner.start(self.deadline)
        reply = self.examiner.ask(request, patience)
        while "forward" in reply:
            started, answer = time.monotonic(), {}
            try:
                if cell.role == "test" and cell.id not in self.stops:
                    answer = self.student.ask(reply["forward"], left)
            except Stopped as stop:
                self.stops[cell.id] = f"Your code {stop}."
            left -= time.monotonic() - started
            reply = self.examiner.ask(answer, patience)
        self.examiner.history.append(request)
        return reply

    def test(self, cell: Cell) -> Mark:
        self.ready()
        self.examiner.start(self.deadline)
        reply: Message = {}
        try:
            if cell.id not in self.stops:
                self.student.ask({"restore": cell.id}, self.seconds)
            reply = self.tell_examiner(cell)
        except Stopped as stop:
            self.stops[cell.id] = f"Testing your answer {stop}."
        if cell.id in self.stops:
            return Mark(0, self.stops[cell.id], self.stops[cell.id])
        if "error" in reply:
            which = "The check in your notebook" if self.outputs[cell.id].error else "A hidden test"
            return Mark(0, f"{which} failed.", str(reply["error"]))
        if (points := float(reply["points"])) < (cell.points or 0):
            return Mark(points, "Partly right.", f"partial credit of {points:g}")
        return Mark(points)


def examine(
    cells: Sequence[Cell],
    withhold: bool,
    limits: Limits,
    *,
    solution: bool = False,
    cancel: threading.Event | None = None,
) -> Examination:
    """Run each cell's `visible` text, or the answers' own `source` for the `solution`."""
    sitting = Sitting(withhold, limits, cancel or threading.Event())
    code = [cell for cell in cells if cell.kind == "code"]
    marks, in_setup = {}, True
    try:
        for cell in code:
            in_setup &= cell.role != "answer"
            source = cell.source if solution and cell.role == "answer" else cell.visible
            sitting.run(cell, source, max(limits.seconds, START_SECONDS * in_setup))
            if in_setup and (error := sitting.outputs[cell.id].error) and cell.role != "test":
                return Examination(failure=f"A given cell failed before any answer ran: {error}")
        while code and code[-1].role != "test":
            code.pop()  # no test can need what follows the last one
        for cell in code:
            if cell.role == "test":
                marks[cell.id] = sitting.test(cell)
            elif cell.source and (error := sitting.tell_examiner(cell).get("error", "")):
                return Examination(failure=f"The given cell {cell.id} failed: {error}")
    except Stopped as stop:
        return Examination(failure=f"The notebook {stop}.", stopped=True)
    finally:
        sitting.student.stop()
        sitting.examiner.stop()
    return Examination(sitting.outputs, marks, stopped=bool(sitting.stops))
