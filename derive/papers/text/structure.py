"""Groups what a document prints into sentences, and those into sections, theorems and proofs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from derive.papers.tex.page import Directive, Item, Mark, Maths, Words
from derive.papers.text.continuation import carry_on
from derive.papers.text.symbols import spelling, visible_end
from derive.source import NOWHERE, InputError, Span

# In the text of a sentence each formula is one character of a private range, and so is a reference.
FIRST_FORMULA, FORMULA, REFERENCE = 0xE000, "[\ue000-\ue0ff]", "\ue100"
MAX_FORMULAS = 60  # in a sentence. A longer run of them is cut.

_LEVELS = "part chapter section subsection subsubsection".split()
# By the name of an environment, or else by the title that `\newtheorem` gives it.
_KINDS = {
    "proof": r"proof|^pf$|^prf|^solution|^soln?$|^answer|^beweis|^preuve",
    "definition": r"^(my)?def|^dfn|^notation|^convention",
    "assumption": r"^assum|^hypothes|^condition|^axiom|^asm$",
    "statement": r"theorem|thm|^theo|lem|^prop|^cor|claim|^fact|^conjecture|^observation|^result|^satz",
    "algorithm": r"^algo|^protocol|^procedure",
    "example": r"^ex(a|e|p|m|o|$)|^problem|^question|^rem|^rmk|^note$"
    r"|^homework|^classwork|^simulation|^abstract",
    "aside": r"^footnote$|^caption$|^figure|^table|^tabular|^tikzpicture|^thebibliography",
    "list": r"^itemize|^enumerate|^description|^compact|^inpara|^asparaenum|^parts$|^questions$",
}
_END_OF_SENTENCE = re.compile(
    r"(?<!\b[A-Za-z])(?<!\bcf)(?<!\beq)(?<!\bEq)(?<!\bresp)[.?!]['\")]*\s+(?=[^a-z\s])"
)
# A sentence that starts so goes on about the display before it.
_AFTERWORD = re.compile(
    r"\s*(Here|Where|(In )?[Tt]he (\w+ ){1,3}(step|line|(in)?equalit(y|ies)|identity|bound)s? (\w+ )?"
    r"(follows?|uses?|holds?|is|are|comes?|we))\b"
)
# The items of a list after these words hold all together.
_SUPPOSING_A_LIST = re.compile(
    r"(?!.*\b(one|either|any|or|some|least|equivalent\w*|cases?|not|then|show|prove|we have|each"
    r"|models|settings|options|alternatives|scenarios|variants)\b)"
    r".*\b(suppose|assume)\b.*(\bthat|\bfollowing( \w+){0,2}|:)\W*$|\W*(suppose|assume)\W*$",
    re.IGNORECASE | re.DOTALL,
)
_NAMING_A_STATEMENT = re.compile(
    r"(\b(proof of|^\W*of)( \w+){0,2}|^\s*[\[(] ?(theorem|thm|lemma|proposition|corollary|claim))\W*$",
    re.IGNORECASE,
)
_PRIVATE = re.compile("[\ue000-\ue100]")


@dataclass(eq=False)
class Region:
    kind: str  # document, section, item, or one of `_KINDS`
    outer: Region | None = None
    name: str = ""
    statement: Region | None = None  # what a proof proves
    sentences: list[Sentence] = field(default_factory=list)  # its own, and those of its lists

    def around(self) -> Iterator[Region]:
        """Itself and those that hold it, innermost first. A proof lies inside its statement."""
        region: Region | None = self
        while region:
            yield region
            if region.statement:
                yield region.statement
            region = region.outer

    @property
    def home(self) -> Region:
        """The region whose words these are: a list is part of the text round it."""
        return next(region for region in self.around() if region.kind not in ("list", "item"))


@dataclass(eq=False)
class Sentence:
    region: Region
    span: Span = NOWHERE
    text: str = ""
    formulas: list[Maths] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    events: list[Maths | Directive | InputError] = field(default_factory=list)  # displays among them

    def formula(self, character: str) -> Maths:
        return self.formulas[ord(character) - FIRST_FORMULA]

    def around(self, maths: Maths) -> tuple[str, str]:
        """Its text before one of its formulas, and after it."""
        before, _, after = self.text.partition(chr(FIRST_FORMULA + self.formulas.index(maths)))
        return before, after

    def quote(self) -> str:
        def shown(found: re.Match[str]) -> str:
            maths = self.formula(found[0])
            return "[display]" if maths.is_display else f"${spelling(maths.tokens)}$"

        return " ".join(re.sub(FORMULA, shown, self.text).replace(REFERENCE, "[reference]").split())


@dataclass
class Structure:
    sentences: list[Sentence] = field(default_factory=list)
    labels: dict[str, Region | Maths] = field(default_factory=dict)


def structure_of(items: Iterable[Item]) -> Structure:
    builder = _Builder()
    for item in _without_skipped_inputs(items):
        builder.take(item)
    builder.end_sentence()
    return builder.structure


def _without_skipped_inputs(items: Iterable[Item]) -> Iterator[Item]:
    waiting: list[Item] = []  # a `skip`, and the text after it
    depth = 0
    for item in items:
        kind = item.kind if isinstance(item, Mark) else ""
        if depth or (waiting and kind == "input"):
            depth += (kind == "input") - (kind == "end of input")
            yield from waiting[1:]
            waiting = []
        elif isinstance(item, InputError) or (isinstance(item, Maths) and item.is_display):
            yield from (*waiting, item)
            waiting = []
        elif waiting or (isinstance(item, Directive) and item.text.split()[:1] == ["skip"]):
            waiting.append(item)
        else:
            yield item
    yield from waiting


def _kind_of(mark: Mark) -> str:
    for name in (mark.title, mark.name.rstrip("*")):
        for kind, pattern in _KINDS.items():
            if (
                name
                and re.search(pattern, name.lower())
                and not (kind == "statement" and "problem" in name.lower())
            ):
                return kind
    return "example" if mark.title else ""


class _Builder:
    def __init__(self) -> None:
        self.structure = Structure()
        self.region = Region("document")
        self.sentence = Sentence(self.region)
        self.interrupted: list[Sentence] = []  # by a footnote or a figure
        self.last_statement: Region | None = None
        self.in_heading = False
        self.last_display: Maths | None = None  # of this region
        self.words_since = ""
        self.supposed_list: tuple[Region, str] | None = None  # where it stands, and its environment

    def take(self, item: Item) -> None:
        if isinstance(item, Words):
            self._words(_PRIVATE.sub(" ", item.text), item.span)
        elif isinstance(item, Maths):
            self._formula(item)
        elif isinstance(item, Mark):
            self._mark(item)
        else:
            if not re.search("[A-Za-z]", self.sentence.text) or self._has_stopped():
                self.end_sentence()
            self.sentence.events.append(item)

    def _has_stopped(self) -> bool:
        text = self.sentence.text.rstrip()
        if text and re.fullmatch(FORMULA, text[-1]):
            return visible_end(self.sentence.formula(text[-1]).tokens) == "."
        return bool(_END_OF_SENTENCE.search(text[-8:] + " X", max(0, len(text[-8:]) - 2)))

    def _after_a_display(self) -> bool:
        last = self.sentence.text.rstrip(" .")[-1:]
        return bool(re.fullmatch(FORMULA, last)) and self.sentence.formula(last).is_display

    def _words(self, text: str, span: Span) -> None:
        self.words_since = (self.words_since + text)[:200]
        for piece in _pieces(text):
            first = piece.lstrip()[:1]
            if first and not first.islower() and first not in ".,;":
                ends = self._has_stopped() or (first.isupper() and self._after_a_display())
                if ends and not (self._after_a_display() and _AFTERWORD.match(piece)):
                    self.end_sentence()
            if first and self.sentence.span is NOWHERE:
                self.sentence.span = span
            self.sentence.text += piece if first or not self.sentence.text.endswith(" ") else ""
        if len(self.sentence.text) > 3000:
            self.end_sentence()

    def _formula(self, maths: Maths) -> None:
        bare = self._after_a_display() and not re.search("[A-Za-z]", self.sentence.text)
        if self._has_stopped() or bare or len(self.sentence.formulas) >= MAX_FORMULAS:
            self.end_sentence()
        sentence = self.sentence
        if sentence.span is NOWHERE:
            sentence.span = maths.span
        character = chr(FIRST_FORMULA + len(sentence.formulas))
        punctuation = visible_end(maths.tokens)
        sentence.text += (f" {character} " if maths.is_display else character) + "," * (
            punctuation in (",", ";")
        )
        sentence.formulas.append(maths)
        self.words_since += character * (not maths.is_display)
        if maths.is_display:
            if self.last_display:
                carry_on(maths, self.last_display, " ".join(self.words_since.split()))
            self.last_display, self.words_since = maths, ""
            sentence.events.append(maths)
            self.structure.labels |= dict.fromkeys((label for label, _ in maths.labels), maths)

    def end_sentence(self) -> None:
        sentence = self.sentence
        if sentence.text.strip() or sentence.events:
            sentence.text = " ".join(sentence.text.split())
            self.structure.sentences.append(sentence)
            sentence.region.home.sentences.append(sentence)
        self.sentence = Sentence(self.region)

    def _enter(self, region: Region) -> None:
        self.region, self.last_display = region, None
        self.end_sentence()

    def _mark(self, mark: Mark) -> None:
        region = self.region
        if mark.kind == "reference":
            self._reference(mark.name)
        elif mark.kind == "label":
            self.structure.labels.setdefault(mark.name, region)
        elif mark.kind == "heading":
            self._heading(mark.name)
        elif mark.kind == "paragraph" and (self.in_heading or self._has_stopped()):
            self.in_heading = False
            self.end_sentence()
        elif self.supposed_list and self._goes_on_supposing(mark, *self.supposed_list):
            pass
        elif (
            mark.kind == "begin" and _kind_of(mark) == "list" and _SUPPOSING_A_LIST.match(self.sentence.text)
        ):
            self.supposed_list = region, mark.name
        elif mark.kind == "item" and region.kind in ("list", "item"):
            self._enter(Region("item", region if region.kind == "list" else region.outer))
        elif mark.kind == "begin" and (kind := _kind_of(mark)):
            if kind == "aside":
                self.interrupted.append(self.sentence)
                self.sentence = Sentence(region)
            self._enter(Region(kind, region, mark.name, self.last_statement if kind == "proof" else None))
        elif mark.kind == "end":
            self._leave(mark.name)

    def _goes_on_supposing(self, mark: Mark, region: Region, name: str) -> bool:
        """Each item of such a list is read as a sentence of the text round it."""
        if self.region is not region or not (mark.kind == "item" or (mark.kind, mark.name) == ("end", name)):
            return False
        self.end_sentence()
        if mark.kind == "item":
            self.sentence.text = "Suppose "
        else:
            self.supposed_list = None
        return True

    def _reference(self, label: str) -> None:
        """`Proof of Theorem 3` names the statement, which may stand pages earlier."""
        if self._has_stopped():
            self.end_sentence()
        target, region = self.structure.labels.get(label), self.region
        if _NAMING_A_STATEMENT.search(self.sentence.text[-40:]):
            named = target if isinstance(target, Region) and target.kind == "statement" else None
            if region.kind == "proof" and not region.sentences:
                region.statement = named
            elif self.in_heading:
                region.statement = self.last_statement = named
        self.sentence.text += REFERENCE
        self.sentence.references.append(label)

    def _heading(self, name: str) -> None:
        outer = self.region
        self.in_heading = True
        if name in _LEVELS and outer.kind in ("section", "document"):
            while outer.outer and _LEVELS.index(outer.name) >= _LEVELS.index(name):
                outer = outer.outer
            self.last_statement = None
            self._enter(Region("section", outer, name))
        self.end_sentence()

    def _leave(self, name: str) -> None:
        region: Region | None = self.region
        while region and (region.name != name or region.kind == "section"):
            region = region.outer
        if not region or not region.outer:
            return
        self._enter(region.outer)
        if region.kind == "statement":
            self.last_statement = region
        elif region.kind == "proof":
            self.last_statement = None
        elif region.kind == "example":
            self.last_statement = (
                region if re.match("ex[eo]|prob|quest|home", name.lower()) else self.last_statement
            )
        elif region.kind == "aside" and self.interrupted:
            self.sentence = self.interrupted.pop()


def _pieces(text: str) -> list[str]:
    cuts = [0, *(found.end() for found in _END_OF_SENTENCE.finditer(text)), len(text)]
    return [text[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]
