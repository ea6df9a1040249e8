"""Places in a source text, and the error that points at one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final


@dataclass(slots=True, unsafe_hash=True)  # a frozen one takes four times as long to make
class Span:
    """Lines and columns count from 1; the end column is one past the last character."""

    path: Final[str]
    line: Final[int]
    column: Final[int]
    end_line: Final[int]
    end_column: Final[int]

    @property
    def place(self) -> str:
        """The file's name and the line."""
        name = self.path.replace("\\", "/").rpartition("/")[2]
        return f"{name}:{self.line}" if name else f"line {self.line}"


NOWHERE = Span("", 0, 0, 0, 0)


class InputError(Exception):
    """A fault in what the user wrote."""

    def __init__(self, message: str, span: Span = NOWHERE, advice: str = "") -> None:
        super().__init__(message, span, advice)
        self.message = message
        self.span = span
        self.advice = advice

    def __str__(self) -> str:
        return self.message
