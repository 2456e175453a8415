"""What the build fills into the prose pages, in place of each `%%name%%`."""

import base64
import platform
from importlib.metadata import version
from pathlib import Path

from nbformat import NotebookNode

from csreplica.publish.display import table_markdown
from csreplica.publish.pages import figure_in, has_tag, slider_html
from csreplica.publish.report import report_fields
from csreplica.sweeps.storage import RECORDED_PACKAGES
from csreplica.sweeps.workers import worker_count

BOOK_PACKAGES = "highspy clarabel sympy matplotlib seaborn plotly papermill jupyter-book"


def chapter_row(name: str, notebook: NotebookNode) -> tuple[str, str, str]:
    settings = [
        f"`{line.partition('  #')[0]}`"
        for cell in notebook.cells
        if has_tag(cell, "parameters")
        for line in cell.source.splitlines()
        if " = " in line and not line.startswith(("#", " "))
    ]
    return (
        f"[](chapters/{name}.ipynb)",
        f"{notebook.metadata.csreplica.seconds:.0f}",
        ", ".join(settings),
    )


def shared_figures(chapters: dict[str, NotebookNode], folder: Path) -> dict[str, str]:
    """The figures that chapters gave a name, as MyST. Their images are written into `folder`."""
    fields = {}
    for chapter, notebook in chapters.items():
        for cell in notebook.cells:
            if (figure := figure_in(chapter, cell)) and figure.name:
                (folder / f"{figure.name}.png").write_bytes(base64.b64decode(figure.png))
                block = f"{{figure}} {figure.name}.png\n:alt: {figure.alt}\n\n{figure.caption}"
                fields[figure.name] = f"```{block}\n```\n\n{slider_html(figure)}"
    return fields


def page_fields(chapters: dict[str, NotebookNode], profile: str, folder: Path) -> dict[str, str]:
    versions = [("Python", platform.python_version())]
    versions += [(name, version(name)) for name in (*RECORDED_PACKAGES, *BOOK_PACKAGES.split())]
    rows = [chapter_row(name, notebook) for name, notebook in chapters.items()]
    return {
        **report_fields(chapters),
        **shared_figures(chapters, folder),
        "profile": profile,
        "machine": f"{platform.system()} on {platform.machine()}, with {worker_count(None)} cores",
        "versions": table_markdown(("Software", "Version"), versions),
        "chapters": table_markdown(("Chapter", "Seconds", "Sizes and seeds"), rows),
    }
