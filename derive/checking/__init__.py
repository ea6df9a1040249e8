"""Checks files and steps: scheduling, limits, the cache and the linker."""
