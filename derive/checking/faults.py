"""Exceptions as messages, so that no user sees a traceback."""

from __future__ import annotations

import os
import traceback
from pathlib import Path

from derive.report import Diagnostic
from derive.source import NOWHERE, InputError, Span


def cause_of(error: BaseException) -> str:
    """Completes a sentence whose subject is the work that failed."""
    if os.environ.get("DERIVE_DEBUG"):
        traceback.print_exception(error)
    if isinstance(error, MemoryError):
        return "ran out of memory"
    if isinstance(error, RecursionError):
        return "met input that is nested too deeply"
    if isinstance(error, OSError):
        return f"failed: {error.strerror or error}" + (f": {error.filename}" if error.filename else "")
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}:{place.lineno}"
    return f"met a fault in derive itself ({type(error).__name__}: {str(error)[:200]}, at {where})"


def diagnostic_of(error: Exception, span: Span = NOWHERE) -> Diagnostic:
    if isinstance(error, InputError):
        return Diagnostic("error", error.message, error.span if error.span != NOWHERE else span, error.advice)
    return Diagnostic("error", f"the work {cause_of(error)}", span)


def as_input_error(error: Exception, span: Span) -> InputError:
    return error if isinstance(error, InputError) else InputError(f"reading this {cause_of(error)}", span)
