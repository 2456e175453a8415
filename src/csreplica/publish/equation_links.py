"""Sphinx: make each "Eq. (18)" in the text a link to where that equation is displayed."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

NUMBER = r"\(((?:A-)?\d+)\)"
MENTION = re.compile(rf"\bEqs?\.\s{NUMBER}(?:(?:,?\s(?:and|to|or)\s|,\s|[-–]){NUMBER})*")
NAMED_PAPER = re.compile(r"(?i:paper)\s([12])\b|Part\s(I|II)\b")
# The last stands for displayed code, displayed mathematics and raw HTML.
UNLINKED = (nodes.reference, nodes.literal, nodes.math, nodes.title, nodes.FixedTextElement)


def ancestors(node: Any) -> Iterator[Any]:
    while (node := node.parent) is not None:
        yield node


def papers_named(node: Any) -> set[int]:
    return {int(digit or len(part)) for digit, part in NAMED_PAPER.findall(node.astext())}


def paper_of(app: Sphinx, page: str, node: Any) -> int:
    """The paper that a section's title names, or else the page's own."""
    for section in ancestors(node):
        if isinstance(section, nodes.section) and len(named := papers_named(section[0])) == 1:
            return named.pop()
    return 2 if any(fnmatch(page, pattern) for pattern in app.config.paper2_pages) else 1


def mark_equations(app: Sphinx, tree: Any) -> None:
    """Give each tagged equation an anchor, and note it in the page's metadata."""
    page, found = app.env.docname, []
    for block in tree.findall(nodes.math_block):
        for number in re.findall(r"\\tag\{((?:A-)?\d+)\}", block.astext()):
            anchor = f"paper{paper_of(app, page, block)}-eq-{number.lower()}"
            if anchor not in found:
                found.append(anchor)
                block.parent.insert(block.parent.index(block), nodes.target(ids=[anchor]))
    app.env.metadata[page]["equations"] = " ".join(found)


def homes(app: Sphinx) -> dict[str, str]:
    """The first page, in reading order, that displays each equation."""
    return {
        anchor: page
        for page in reversed(list(app.env.collect_relations()))
        for anchor in app.env.metadata[page].get("equations", "").split()
    }


def link_equations(app: Sphinx, tree: Any, page: str) -> None:
    if app.builder.format != "html":
        return
    home = homes(app)
    for text in list(tree.findall(nodes.Text)):
        if "Eq" not in text or any(isinstance(parent, UNLINKED) for parent in ancestors(text)):
            continue
        paper = paper_of(app, page, text)
        paragraph = next(
            (p for p in ancestors(text) if isinstance(p, nodes.paragraph)), text.parent
        )
        if papers_named(paragraph) - {paper}:
            continue  # it may mean the other paper's; no link is better than a wrong one
        pieces, done, words = [], 0, text.astext()
        for mention in MENTION.finditer(words):
            for number in re.compile(NUMBER).finditer(words, *mention.span()):
                if (anchor := f"paper{paper}-eq-{number[1].lower()}") in home:
                    link = make_refnode(
                        app.builder, page, home[anchor], anchor, nodes.Text(number[0])
                    )
                    pieces += [nodes.Text(words[done : number.start()]), link]
                    done = number.end()
        if pieces:
            text.parent.replace(text, [*pieces, nodes.Text(words[done:])])
