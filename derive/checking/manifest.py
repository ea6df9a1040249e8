"""Writes the manifest of the checked library: `python -m derive.checking.manifest`."""

from __future__ import annotations

import json
import sys
from typing import Any

from derive.checking.checker import Checker
from derive.checking.files import write_atomically
from derive.checking.loading import Loader
from derive.checking.options import Options
from derive.checking.stored import MANIFEST, seal


def check_library() -> tuple[dict[str, Any], list[str]]:
    """Checks all of it afresh: the manifest's record of each proved result, and the names of the others."""
    sources = Loader(use_cache=False).library().imported
    linked = Checker(Options(cache=False)).check({source: source.contents.entries for source in sources})
    results, failed = {}, [source.path.name for source in sources if source.contents.faults]
    for source in sources:
        for entry in source.contents.entries:
            report = linked[source][entry.name]
            if report.verdict == "proved":
                cites = sorted(report.cites)
                results[entry.name] = dict(
                    key=entry.key, digest=entry.digest, cites=cites, oracles=report.oracles
                )
            else:
                failed.append(entry.name)
    return results, failed


def main() -> int:
    results, failed = check_library()
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(record)}" for name, record in results.items())
    write_atomically(MANIFEST, f'{{"seal": "{seal(results)}", "results": {{\n{lines}\n}}}}\n'.encode())
    print(f"{MANIFEST}: {len(results)} proved" + (f"; left out: {', '.join(failed)}" if failed else ""))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
