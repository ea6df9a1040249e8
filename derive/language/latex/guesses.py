"""What a reading rests on besides the page, and which verdicts that rules out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from derive.source import NOWHERE, InputError, Span


@dataclass(frozen=True)
class Guess:
    """
    - `choice`: one of two readings that the author could have told apart. Only a document may hold one.
    - `condition`: a sort or a meaning that use leaves open.
    - `restriction`: words that narrow a formula were passed over, so it says too much as a hypothesis.
    - `doubt`: the reading is more general than what may be meant. It can prove, but not refute.
    - `excuse`: a doubt that could well be why a line is false as read, so that it is not even suspect.
    - `gap`: the author may give a value to something that is undefined here.

    A proof holds only under the choices and conditions. Any guess keeps a counterexample from refuting,
    but a gap only one that makes something undefined.
    """

    kind: Literal["choice", "condition", "restriction", "doubt", "excuse", "gap"]
    text: str
    refusal: InputError | None = field(default=None, compare=False)  # where the guess may not be made


class Ambiguous(InputError):
    """The author can tell the two readings apart."""


def ambiguous(first: str, second: str, span: Span = NOWHERE, advice: str = "add brackets") -> InputError:
    return Ambiguous(f"this has two readings: {first}, or {second}", span, advice)
