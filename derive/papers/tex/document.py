"""Expands a whole document, or a chapter under the preamble of its root file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from derive.papers.tex import standard
from derive.papers.tex import tokens as t
from derive.papers.tex.commands import (
    conditionals,
    definitions,
    environments,
    expansion,
    files,
    latex_definitions,
    packages,
    verbatim,
)
from derive.papers.tex.engine import Engine
from derive.papers.tex.lexer import Input
from derive.papers.tex.page import Item, Mark, Maths, Words
from derive.papers.tex.roots import Root, roots_of
from derive.source import NOWHERE, InputError

_TABLES = (conditionals, definitions, environments, expansion, files, latex_definitions, packages, verbatim)


@dataclass
class Printed:
    items: list[Item]
    files: list[Path]  # all that were read, or sought in vain
    root: Path | None = None  # the file whose preamble was used, if that is another


class _ChapterEngine(Engine):
    """Keeps only what one file prints, and stops at its end."""

    chapter: Path
    start: int | None = None

    def open_input(self, source: Input) -> None:
        super().open_input(source)
        if self.start is None and source.path and os.path.realpath(source.path) == str(self.chapter):
            self.page.flush()
            self.start, self._depth = len(self.page.items), len(self.outer_inputs)
        self.passes_over = self.start is None and bool(self.values.get("in the document"))

    def _close_input(self) -> bool:
        self.finished |= self.start is not None and len(self.outer_inputs) == self._depth
        return super()._close_input()


def _prepare(tex: Engine) -> None:
    for module in _TABLES:
        tex.values.update(module.COMMANDS)
    tex.supplied = dict(tex.values)
    tex.state.set_category("@", t.LETTER)
    tex.open_input(Input("", (standard.KNOWN / "latex.tex").read_bytes().splitlines(), tex.values))
    tex.read()
    tex.state.set_category("@", t.OTHER)
    tex.page.items.clear()
    tex.supplied, tex.standard = dict(tex.values), standard.names_of("latex") | standard.PRIMITIVES


def expand_document(path: Path, unsaved: Mapping[Path, str] = MappingProxyType({})) -> Printed:
    lines = files.lines_of(path, unsaved)
    found = [printed for root in roots_of(path, lines) if (printed := _under(root, path, unsaved))]
    if found:
        for other in found[1:]:
            _compare(found[0], other)
        return found[0]
    tex = Engine(path.parent, unsaved)
    _prepare(tex)
    files.open_file(tex, path)
    tex.read()
    return Printed(_of_the_body(tex.page.items), tex.files)


def _start_of_body(items: list[Item]) -> int:
    return next((n for n, item in enumerate(items) if isinstance(item, Mark) and item.kind == "document"), 0)


def _of_the_body(items: list[Item]) -> list[Item]:
    """A preamble prints nothing, but its faults and its `% derive:` comments count."""
    start = _start_of_body(items)
    kept = [item for item in items[:start] if not isinstance(item, Maths | Words)]
    return kept + items[start:]


def _under(root: Root, chapter: Path, unsaved: Mapping[Path, str]) -> Printed | None:
    """None if the root does not input the chapter."""
    for whole in (True, False) if root.is_named else (True,):
        tex = _ChapterEngine(root.path.parent, unsaved)
        tex.chapter = chapter.resolve()
        _prepare(tex)
        try:
            if not whole:  # the chapter is left out for now, but is written for this preamble
                tex.values |= {"ends after the preamble": True, "resumes in": ""}
            files.open_file(tex, root.path)
            tex.read()
            if not whole:
                tex.push([t.command(r"\derive@document", NOWHERE)])
                tex.read()
                files.open_file(tex, chapter)
                tex.read()
        except InputError:
            return None
        if tex.start is not None:
            items = tex.page.items
            preamble = _of_the_body(items[: min(_start_of_body(items) + 1, tex.start)])
            return Printed(preamble + items[tex.start :], tex.files, root.path)
    return None


def _compare(printed: Printed, other: Printed) -> None:
    """Two documents input the chapter. A display that they print differently has no one reading."""

    def spelling(maths: Maths) -> tuple[int, ...]:
        return maths.span.line, hash(tuple(token.text for token in maths.tokens))

    theirs = {spelling(item) for item in other.items if isinstance(item, Maths)}
    printed.files += other.files
    for item in printed.items:
        if isinstance(item, Maths) and not item.fault and spelling(item) not in theirs:
            message = f"{printed.root} and {other.root} both input this file, and print this differently"
            item.fault = InputError(message, item.span, "name one in a first line `% !TEX root = FILE`")
