"""Digests of the checker itself, so that nothing stored outlives the code that found it."""

from __future__ import annotations

import sys
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from derive.checking.project.sources import PACKAGE

_ORACLES = {"sympy": "sympy", "mpmath": "mpmath", "z3": "z3_solver", "flint": "python_flint"}
# All the code between the text of a proof file and the verdict `proved`.
TRUSTED = (
    *("source", "limits", "report", "terms/*", "kernel/**/*", "walk/*"),
    *("language/*", "language/plain/*", "language/elaboration/*", "language/latex/**/*"),
    *("checking/project/*", "checking/store/*", "checking/workers/*"),
)


def digest_of(*parts: object) -> str:
    return sha256(repr(parts).encode(errors="surrogatepass")).hexdigest()[:40]


@cache
def _code(*patterns: str) -> str:
    digest = sha256()
    for pattern in patterns:
        for file in sorted(PACKAGE.glob(f"{pattern}.py")):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def oracle_versions() -> list[str]:
    """Read off the names of their folders: importing them, or importlib.metadata, takes too long."""
    return [
        record.name
        for module, distribution in _ORACLES.items()
        if (spec := find_spec(module)) and spec.origin
        for record in sorted(Path(spec.origin).parents[1].glob(f"{distribution}-*-info"))
    ]


@cache
def trusted_version() -> str:
    """It leaves out the oracles, so that the shipped seal holds with any version of them."""
    return digest_of(_code(*TRUSTED))


@cache
def reader_version() -> str:
    """Of what turns a file into statements, and checks their marks."""
    return digest_of(trusted_version(), _code("language/printing/**/*", "prover/**/*marks"), sys.version)


@cache
def checker_version() -> str:
    searching = _code("prover/**/*", "models/**/*", "certificates/*", "checking/*", "checking/steps/**/*")
    return digest_of(reader_version(), searching, oracle_versions())


@cache
def paper_version() -> str:
    return digest_of(
        checker_version(), _code("papers/*", "papers/judging/*", "papers/memory/*", "papers/text/*")
    )
