"""What a chapter shows. Outputs are Markdown or images, so they read the same in JupyterLab."""

import base64
import inspect
import io
import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

# The key, in an output's metadata, of what the build needs to know about it.
METADATA = "csreplica"
PLOTLY = "application/vnd.plotly.v1+json"
# "Parameters", "Examples" and the like belong in the API reference, not beside an equation.
DOCSTRING_SECTIONS = re.compile(r'\n\n +\w+\n +-{4,}\n.*?(?=\n +""")', re.DOTALL)


def say(markdown: str, **for_the_build: Any) -> None:
    """Show prose that holds computed numbers."""
    from IPython.display import Markdown, display

    display(Markdown(inspect.cleandoc(markdown)), metadata={METADATA: for_the_build})


def show_source(*definitions: Any) -> None:
    """Show the package's own code for these functions or classes."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(item)) for item in definitions)
    code = DOCSTRING_SECTIONS.sub("", code)
    say(f"```python\n{code}```")


def figures(value: float, digits: int) -> str:
    """Markdown for a number, with a power of ten in place of Python's "e"."""
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return rf"${mantissa} \times 10^{{{int(exponent)}}}$" if exponent else mantissa


def table_markdown(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 4) -> str:
    def line(cells: Iterable[object]) -> str:
        texts = (figures(cell, digits) if isinstance(cell, float) else str(cell) for cell in cells)
        return (
            "| " + " | ".join(" ".join(text.split()).replace("|", r"\|") for text in texts) + " |"
        )

    return "\n".join([line(header), line(["---"] * len(header)), *map(line, rows)])


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 4) -> None:
    """Show a table whose cells are Markdown, or floats given to `digits` significant digits."""
    say(table_markdown(header, rows, digits))


def show_figure(
    figure: Any, interactive: Any = None, *, caption: str, alt: str, name: str = ""
) -> None:
    """Show a Matplotlib figure, with a Markdown caption and a description for screen readers.

    An `interactive` Plotly figure takes its place wherever that can be drawn. With a `name`, a
    prose page can show the figure too, as `%%name%%`.
    """
    import matplotlib.pyplot as plt
    from IPython.display import display

    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=160, facecolor="white")
    plt.close(figure)
    alt = " ".join(alt.split())
    forms = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": alt}
    if interactive is not None:
        forms[PLOTLY] = json.loads(interactive.to_json())
    width = round(100 * figure.get_figwidth())
    display(forms, raw=True, metadata={"image/png": {"width": width, "alt": alt}})
    say(" ".join(caption.split()), caption=True, name=name)
