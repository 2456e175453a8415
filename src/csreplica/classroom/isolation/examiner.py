"""The tests' process. It runs the instructor's code only, and decides the marks."""

import ast
import builtins
import contextlib
import numbers
import traceback
from typing import Any

from csreplica.classroom.isolation.channel import Channel, Message
from csreplica.classroom.isolation.remote import StudentStopped, request

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def bound_names(node: ast.AST) -> set[str]:
    """The global names that this code assigns or defines."""
    if isinstance(node, SCOPES):
        return {node.name} if isinstance(node, DEFINITIONS) else set()
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        return {node.value.id} if isinstance(node.value, ast.Name) else set()
    return {name for child in ast.iter_child_nodes(node) for name in bound_names(child)}


def run(statements: list[ast.stmt], namespace: dict[str, Any]) -> None:
    exec(compile(ast.Module(statements, []), "<cell>", "exec"), namespace)


class Namespace(dict[str, Any]):
    """The tests' globals: the instructor's own names, and the student's for the rest.

    So a student who rebinds `np`, `abs` or a parameter changes nothing here.
    """

    def __init__(self, channel: Channel) -> None:
        super().__init__(__name__="__main__")
        self.channel = channel
        self.imports: dict[str, list[ast.stmt]] = {}  # run on first use, since most are not needed
        self.students: set[str] = set()

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.imports

    def __missing__(self, name: str) -> Any:
        if name in self.imports:
            run(self.imports.pop(name), self)
            return self[name]
        if hasattr(builtins, name) and name not in self.students:
            raise KeyError(name)
        return request(self.channel, {"name": name})

    def defer_imports(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """Note the imports among these statements, and return the others."""
        others = []
        for statement in body:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                others.append(statement)
            elif statement.names[0].name == "*":
                run([statement], self)
            else:
                for alias in statement.names:
                    name = alias.asname or alias.name.partition(".")[0]
                    self.pop(name, None)
                    self.imports.setdefault(name, []).append(statement)
        return others

    def leave_to_student(self, body: list[ast.stmt]) -> None:
        for name in {name for statement in body for name in bound_names(statement)}:
            self.students.add(name)
            self.pop(name, None)
            self.imports.pop(name, None)

    def take_given(self, body: list[ast.stmt]) -> None:
        """Run a given cell. If it uses a student's answer, what it computes is the student's."""
        read = {n.id for statement in body for n in ast.walk(statement) if isinstance(n, ast.Name)}
        if not read & self.students:
            with contextlib.suppress(StudentStopped):  # a function that it calls uses an answer
                run(body, self)
                return
        self.leave_to_student([s for s in body if not isinstance(s, DEFINITIONS)])
        run([s for s in body if isinstance(s, DEFINITIONS)], self)

    def score(self, body: list[ast.stmt], points: float) -> float:
        """As in nbgrader, a test that ends in a number gives that many of its points."""
        if not body or not isinstance(last := body[-1], ast.Expr):
            run(body, self)
            return points
        run(body[:-1], self)
        value = eval(compile(ast.Expression(last.value), "<cell>", "eval"), self)
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            return points
        if not 0 <= float(value) <= points:
            raise ValueError(f"partial credit must be from 0 to {points:g}, got {value}")
        return float(value)


def main(megabytes: int, withhold: bool) -> None:
    channel = Channel(megabytes)
    namespace = Namespace(channel)

    def answer(cell: Message) -> Message:
        try:
            # IPython has turned each magic into a call, and magics are for the student's process.
            body = [s for s in ast.parse(cell["source"]).body if "get_ipython" not in ast.dump(s)]
            if cell["role"] == "test":
                return {"points": namespace.score(body, cell["points"])}
            if cell["role"] == "answer":
                namespace.leave_to_student(namespace.defer_imports(body))
            else:
                namespace.take_given(namespace.defer_imports(body))
        except (Exception, StudentStopped) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == "<cell>"]
            return {"error": f"{''.join(lines[:1])}{type(error).__name__}: {error}"[:1000]}
        return {}

    channel.serve(answer)
