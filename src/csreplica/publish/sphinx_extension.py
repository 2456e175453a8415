"""Small changes to what Jupyter Book makes of the pages."""

import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from csreplica.publish.equation_links import link_equations, mark_equations

LONG_TABLE = 600  # characters


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always loads Thebe, which we do not use, twice over: an error on every page."""
    context["script_files"] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body', '')}".lower()
    ]


def copy_plotly(app: Sphinx, error: Exception | None) -> None:
    """One local copy, which book.js loads on the pages that have a figure to play with."""
    if error is None and app.builder.format == "html":
        (folder := Path(app.outdir) / "_static").mkdir(exist_ok=True)
        shutil.copyfile(
            str(files("plotly") / "package_data" / "plotly.min.js"), folder / "plotly.min.js"
        )


def keep_bars(app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
    """In our docstrings |x| is an absolute value, not a reStructuredText substitution."""
    for place, line in enumerate(lines):
        if ">>>" not in line:
            lines[place] = re.sub(r"(`+).*?\1|\|", lambda m: m[0] if m[1] else r"\|", line)


def break_long_tables(app: Sphinx, tree: Any, page: str) -> None:
    """On paper, a long table must run over pages, and for that its columns need set widths."""
    for table in tree.findall(nodes.table) if app.builder.format == "latex" else []:
        rows = list(table.findall(nodes.row))
        if len(table.astext()) > LONG_TABLE:
            table["classes"] += ["longtable", "colwidths-given"]
            for place, column in enumerate(table.findall(nodes.colspec)):
                column["colwidth"] = 15 + max(min(len(row[place].astext()), 70) for row in rows)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("paper2_pages", [], "env")
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("doctree-read", mark_equations, priority=900)
    app.connect("doctree-resolved", link_equations)
    app.connect("autodoc-process-docstring", keep_bars)
    app.connect("doctree-resolved", break_long_tables)
    app.connect("build-finished", copy_plotly)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
