"""The `derive` command: its options, and the one place where faults become exit codes."""

from __future__ import annotations

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from derive.collecting import collect_seldom

_VERDICTS = (
    "exit code: 0 proved, 1 refuted, 2 error, 3 neither proved nor refuted (tested, assumed or unknown)"
)
_TRACE = "search afresh, and show what was tried and where the steps went"


def _add_command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    return command


def _add_limits(command: argparse.ArgumentParser, unit: str) -> None:
    add = command.add_argument
    add("--timeout", type=float, metavar="SECONDS", help=f"the time allowed for each {unit}")
    add("--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")
    command.epilog = _VERDICTS


def _add_checking(command: argparse.ArgumentParser, unit: str) -> None:
    _add_limits(command, unit)
    add = command.add_argument
    add("--effort", type=float, default=1.0, metavar="FACTOR", help="search this many times as long")
    add("--no-cache", action="store_true", help="believe no stored verdict, not even the library's")
    add("--no-counterexamples", action="store_true", help="do not search for models")


def _add_setting(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--let", action="append", default=[], metavar="DECLARATION", help='such as "X, Y: random"')
    add("--given", action="append", default=[], metavar="HYPOTHESIS", help='such as "t > 0"')
    add("--import", action="append", default=[], dest="imports", metavar="FILE", help="a proof file to use")
    add("--latex", action="store_true", help="read the formulas as LaTeX")
    add("--json", action="store_true", help="print one line of JSON for each answer")


def _add_building(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("paths", nargs="*", metavar="PATH", help="sheets, or folders of them (default: proofs)")
    add("--output", "-o", default="build", metavar="FOLDER", help="where to write (default: build)")
    add("--draft", action="store_true", help="build a marked draft, whatever the verdicts")
    add("--html", action="store_true", help="also write one self-contained page for each sheet")
    add("--template", metavar="PATH", help="Jinja templates that replace the look")
    add("--engine", choices=["auto", "tex", "typst"], default="auto", help="what makes the PDF")
    _add_checking(command, "result")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="derive",
        description="Checks derivations in probability and learning theory, and typesets what it checked.",
        epilog=_VERDICTS,
    )
    top.add_argument("--version", action="store_true", help="print the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    check = _add_command(commands, "check", "check proof files, or the displays of a LaTeX file")
    check.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: proofs)")
    check.add_argument(
        "--only", nargs="+", action="extend", metavar="NAME", help="check these, assuming what they cite"
    )
    check.add_argument("--against", metavar="SHEET", help="mark the files as answers to this sheet")
    check.add_argument("--verbose", "-v", action="store_true", help="show each line's reasons and time")
    check.add_argument("--json", action="store_true", help="print one line of JSON for each result")
    check.add_argument("--html", metavar="FILE", help="write a LaTeX file's displays and answers as a page")
    check.add_argument("--sarif", metavar="FILE", help="write a LaTeX file's answers for editors and review")
    check.add_argument("--trace", action="store_true", help=_TRACE)
    _add_checking(check, "result")

    freeze = _add_command(commands, "freeze", "check proof files, and write their certificates beside them")
    freeze.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: proofs)")
    freeze.add_argument("--afresh", action="store_true", help="search for every line again")
    _add_checking(freeze, "result")

    verify = _add_command(commands, "verify", "replay proof files and the library from their certificates")
    add = verify.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders (default: proofs)")
    add("--verbose", "-v", action="store_true", help="show each line's reasons and time")
    add("--json", action="store_true", help="print one line of JSON for each result")
    _add_limits(verify, "result")

    step = _add_command(commands, "step", "prove or refute one step")
    step.add_argument("claim", nargs="?", help='such as "log(1 + x) <= x"')
    _add_setting(step)
    step.add_argument("--batch", metavar="FILE", help="a .jsonl file with one step on each line")
    step.add_argument("--plot", metavar="FILE", help="draw both sides into an .svg, .png or .pdf file")
    step.add_argument("--trace", action="store_true", help=_TRACE)
    _add_checking(step, "step")

    _add_building(_add_command(commands, "build", "check sheets, then write their solutions and handouts"))
    watch = _add_command(commands, "watch", "check and build again on each save")
    _add_building(watch)
    watch.add_argument("--no-build", action="store_true", help="only check")

    optimize = _add_command(commands, "optimize", "minimise an expression over one variable, with proof")
    optimize.add_argument("expression")
    optimize.add_argument("--over", required=True, metavar="NAME", help="the variable to choose")
    _add_setting(optimize)
    _add_checking(optimize, "search")

    audit = _add_command(commands, "audit", "show what a result rests on, down to the foundations")
    audit.add_argument("name", help="a name or label, such as markov or concentration.1.5")
    audit.add_argument("paths", nargs="*", metavar="PATH", help="where to look (default: proofs)")
    audit.add_argument("--json", action="store_true", help="print one line of JSON for each result")
    _add_checking(audit, "result")

    lemmas = _add_command(commands, "lemmas", "search the library by words, or by a formula")
    lemmas.add_argument("query", nargs="*", help="words, or one formula (default: list everything)")
    _add_setting(lemmas)
    lemmas.add_argument("--markdown", action="store_true", help="print the whole library as a page")
    lemmas.add_argument("--pages", metavar="FOLDER", help="write it there, a page to a subject")

    new = _add_command(commands, "new", "start a sheet that checks and builds")
    new.add_argument("name", nargs="?", help="NAME makes proofs/NAME.proof; a .proof path makes that file")
    new.add_argument("--answers", metavar="SHEET", help="write the file that students fill in")

    mark = _add_command(commands, "mark", "give points and feedback to a class's answers to a sheet")
    add = mark.add_argument
    add("paths", nargs="+", metavar="SUBMISSIONS", help="files, or folders of them")
    add("--against", required=True, metavar="SHEET", help="the sheet, with its solutions")
    add("--csv", metavar="FILE", help="write a row of points for each student")
    add("--gradescope", metavar="FILE", help="write one submission's results.json")
    add(
        "--feedback",
        default="build/feedback",
        metavar="FOLDER",
        help="for each student's page (default: %(default)s)",
    )
    add("--json", action="store_true", help="print one line of JSON for each student")
    _add_checking(mark, "result")
    mark.epilog = "exit code: 0 marked, whatever the points; 2 error"

    lsp = _add_command(commands, "lsp", "serve an editor, by the Language Server Protocol")
    lsp.add_argument("--on-save", action="store_true", help="check on each save, not while typing")
    lsp.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # some clients always pass it
    _add_checking(lsp, "result")
    lsp.epilog = None
    return top


def _shield_formulas(arguments: Sequence[str]) -> list[str]:
    """Without a space in it, argparse would take the formula `-x^2<=0` for an option."""
    if not arguments or arguments[0] not in ("step", "optimize", "lemmas"):
        return list(arguments)
    return [
        f"{word} " if word[:1] == "-" and word[:2] != "--" and word != "-h" else word for word in arguments
    ]


def _run(arguments: argparse.Namespace) -> int:
    from derive.checking.faults import diagnostic_of
    from derive.cli.diagnostics import Excerpts
    from derive.cli.progress import clear_progress

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code: int = import_module(f"derive.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except Exception as error:
        clear_progress()
        print(Excerpts().diagnostic(diagnostic_of(error)), file=sys.stderr)
        return 2


def main(argv: Sequence[str] | None = None) -> int:
    top = parser()
    arguments = top.parse_args(_shield_formulas(sys.argv[1:] if argv is None else argv))
    if arguments.version:
        print("derive", import_module("importlib.metadata").version("derive-proofs"))
        return 0
    if arguments.command is None:
        top.print_help()
        return 2
    collect_seldom()
    # A polite kill unwinds like Ctrl-C, so that workers and partial files are removed.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, previous)
