"""What rendering starts from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.report import ResultReport
from derive.syntax.proofs import ProofFile


@dataclass(frozen=True)
class CheckedFile:
    """A file and what checking found. Reports are matched to the syntax by line and column."""

    module: str
    file: ProofFile
    reports: Sequence[ResultReport] = ()
