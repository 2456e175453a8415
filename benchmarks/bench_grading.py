"""Grading a class against only executing its notebooks, both on every core.

python benchmarks/bench_grading.py [STUDENTS]
"""

import csv
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from harness import HEADER, Row, timed
from nbclient import NotebookClient

from csreplica.classroom.isolation.sandbox import SETTINGS
from csreplica.classroom.release import release
from csreplica.classroom.roster import Roster
from csreplica.sweeps.workers import worker_count

SOURCE = Path(__file__).parents[1] / "assignments" / "1_recovery.py"
# The limits on threads that grading sets, so that neither side oversubscribes the cores.
ENVIRONMENT = os.environ | {name: value for name, value in SETTINGS.items() if "THREADS" in name}


def hand_in(folder, inbox, students):
    """Write the submissions, and return the score that each deserves. One in four has a slip."""
    roster = Roster({f"{number:03}": "" for number in range(students)}, "utf-8")
    course = release(SOURCE, roster, folder, check=False)
    answers = {cell.id: cell.source for cell in course.assignment.cells if cell.role == "answer"}
    scores = []
    for number, student in enumerate(course.students):
        notebook = nbformat.read(folder / "students" / student.id / f"{SOURCE.stem}.ipynb", 4)
        slips = number % 4 == 3
        for cell in notebook.cells:
            cell.source = answers.get(cell.id, cell.source)
            if slips and cell.id == "draw_answer":
                cell.source = cell.source.replace("gamma / n", "gamma")
        nbformat.write(notebook, inbox / f"{student.id}.ipynb")
        scores.append(course.assignment.max_score - 3 * slips)
    return scores


def execute(path):
    NotebookClient(nbformat.read(path, 4)).execute(env=ENVIRONMENT, stderr=subprocess.DEVNULL)


def execute_all(inbox):
    with ThreadPoolExecutor(worker_count(None)) as pool:
        list(pool.map(execute, sorted(inbox.iterdir())))


def rows(students=100):
    with tempfile.TemporaryDirectory() as name:
        folder, inbox = Path(name, "course"), Path(name, "inbox")
        inbox.mkdir()
        scores = hand_in(folder, inbox, students)
        execute(inbox / "000.ipynb")  # so that neither side pays for cold files
        command = [sys.executable, "-m", "csreplica", "class", "grade", folder, inbox]
        ours, _ = timed(subprocess.run, command, check=True, capture_output=True)
        theirs, _ = timed(execute_all, inbox)
        with (folder / "grades.csv").open(encoding="utf-8") as file:
            assert [float(row["score"]) for row in csv.DictReader(file)] == scores
    work = f"Grading {students} submissions of assignment 1, on {worker_count(None)} cores"
    yield Row(work, "Only executing them, with nbclient", ours, theirs, 1 / 1.3)


if __name__ == "__main__":
    print(HEADER)
    for row in rows(*map(int, sys.argv[1:])):
        print(row.markdown())
