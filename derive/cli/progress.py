"""One line on a terminal that says how far long work has come."""

from __future__ import annotations

import shutil
import sys

from derive.cli.diagnostics import printable


def show_progress(done: int, total: int, current: str) -> None:
    if sys.stderr.isatty():
        line = printable(f"[{done}/{total}] {current}")[: shutil.get_terminal_size().columns - 1]
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
