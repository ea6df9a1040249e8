"""What a worker is asked about one link, and what it answers. Both are plain data."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.checking.steps.step_report import StepReport
from derive.language.latex.context import Reading
from derive.report import Edit
from derive.source import Span


def tag(place: int) -> Span:
    """Marks a hypothesis as the premise at this place, wherever that stands in the file."""
    return Span("premise", place, 0, 0, 0)


def place_in(span: Span) -> int | None:
    return span.line if span.path == "premise" else None


@dataclass(frozen=True)
class Question:
    readings: tuple[Reading, ...]  # with the bounds on its symbols, and with more and more premises
    sizes: tuple[int, ...]  # how many premises each has
    fixed: int  # so many premises are the author's comments, or conditions of the display itself
    declared: tuple[str, ...]  # by comments, which say all that there is to say of these names
    may_have_signs: bool  # false if a sign would restate the link
    may_alarm: bool
    is_clear: bool  # all that bears on its symbols was read
    models: bool
    is_annotated: bool  # comments declare all its names, so the author has said what it rests on
    borrowed: tuple[int, ...] = ()  # the premises that were said out of its reach, or under a proviso
    claimed: tuple[int, ...] = ()  # earlier lines, other than bounds: that they have a value is no ground
    has_comments: bool = False
    properties: tuple[int, ...] = ()  # such as `convex(f)`, of which models are hard to find
    remote: tuple[int, ...] = ()  # borrowed, or claimed long before and not cited


@dataclass
class Answer:
    report: StepReport = field(default_factory=lambda: StepReport("unknown"))
    level: int = 0  # the reading on which it rests
    used: list[int] = field(default_factory=list)  # the premises of that reading on which it rests
    edit: Edit | None = None
