"""When Python looks for garbage."""

import atexit
import gc


def collect_seldom() -> None:
    """Young objects are cheap to look at while the processor still holds them. The others live for good."""
    gc.set_threshold(5_000, 2_000, 100)
    atexit.register(gc.freeze)  # the end of the process frees everything at once
