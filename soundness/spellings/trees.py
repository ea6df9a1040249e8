"""Formulas as trees of their own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tree:
    operator: str
    parts: tuple[Any, ...] = ()


def tree(operator: str, *parts: Any) -> Tree:
    return Tree(operator, parts)
