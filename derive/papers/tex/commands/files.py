"""The files that a document inputs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from derive.limits import MAX_FILE_CHARACTERS
from derive.papers.tex import standard
from derive.papers.tex import tokens as t
from derive.papers.tex.engine import Engine
from derive.papers.tex.expander import WORK_PER_BYTE
from derive.papers.tex.lexer import Input
from derive.papers.tex.meanings import Macro, Primitives
from derive.papers.tex.tokens import TexToken
from derive.source import NOWHERE, InputError, Span

COMMANDS = Primitives()

MAX_INPUT_FILES = 2_000
MAX_INPUT_BYTES = 10_000_000

_OWN_KINDS = (".tex", ".sty", ".cls", ".clo", ".def", ".bbl", ".tikz", ".pgf", ".pdf_tex")
# The `pseudo` of `\def\csname pseudo@#1\endcsname`.
_TABLE = re.compile(rb"def(?:\\csname |\{)([a-z]{4,})@#")


def lines_of(path: Path, unsaved: Mapping[Path, str], wanted_at: Span = NOWHERE) -> list[bytes]:
    """Each line is decoded when it is read, since a document declares its encoding on the way."""
    if unsaved and (text := unsaved.get(Path(os.path.realpath(path)))) is not None:
        return text.encode(errors="replace").splitlines()
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot read {path}: it is not an ordinary file", wanted_at)
        if path.stat().st_size > MAX_FILE_CHARACTERS:
            raise InputError(
                f"{path} is past the limit of {MAX_FILE_CHARACTERS:,} bytes for a file", wanted_at
            )
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}", wanted_at) from None
    if b"\0" in content[:200]:
        raise InputError(f"{path} is not text that TeX reads", wanted_at, "save it as UTF-8")
    return content.removeprefix(b"\xef\xbb\xbf").splitlines()


def open_file(tex: Engine, path: Path, span: Span = NOWHERE) -> Input:
    tex.files.append(path)
    if any(source.path == str(path) for source in [tex.input, *tex.outer_inputs]):
        raise InputError(f"{path} inputs itself, directly or through other files", span)
    lines = lines_of(path, tex.unsaved, span)
    size = sum(map(len, lines)) + len(lines)
    tex.bytes_read += size
    if len(tex.files) > MAX_INPUT_FILES or tex.bytes_read > MAX_INPUT_BYTES:
        tex.finished = True
        limits = f"{MAX_INPUT_FILES:,} files and {MAX_INPUT_BYTES:,} bytes"
        raise InputError(f"a document may input at most {limits}; the rest is not checked", span)
    tex.budget += WORK_PER_BYTE * size
    tex.tables |= {name.decode() for name in _TABLE.findall(b"\n".join(lines))} - standard.SHARED_TABLES
    source = Input(str(path), lines, tex.values)
    source.is_package = tex.input.is_package
    tex.open_input(source)
    return source


def _folders(tex: Engine) -> list[Path]:
    search = tex.values.get(r"\input@path")
    listed = t.text_of(search.body).strip("{} ").split("}{") if isinstance(search, Macro) else []
    return [*(tex.values.get("imported from") or ()), tex.folder, *(tex.folder / name for name in listed)]


def candidates(tex: Engine, names: Iterable[str]) -> list[Path]:
    return [Path(os.path.normpath(folder / name)) for name in names for folder in _folders(tex)]


def open_first(tex: Engine, names: list[str], span: Span) -> Input | None:
    """The first of these files that there is. Those that are missing are watched."""
    for name in names:
        if written := tex.values.get("contents of " + name):
            tex.charge(sum(map(len, written[1])), t.command(name, span))
            tex.open_input(Input(written[0], written[1], tex.values))
            return tex.input
    paths = candidates(tex, names)
    found = next((path for path in paths if os.path.isfile(path)), None)
    if found and not _may_be_read(found, tex.folder):
        message = f"{found} is not read: outside the document's folder, only LaTeX's own kinds of file are"
        raise InputError(message, span)
    return open_file(tex, found, span) if found else None


def _may_be_read(path: Path, folder: Path) -> bool:
    """A stranger's source must not bring this machine's private files into its report."""
    real, top = path.resolve(), folder.resolve()
    is_inside = real.is_relative_to(top) and not any(part[0] == "." for part in real.relative_to(top).parts)
    return is_inside or real.suffix in _OWN_KINDS


def _with_endings(name: str) -> list[str]:
    name = name.replace('"', "")
    return [name] if name.endswith(".tex") else [name + ".tex", name]


def input_file(tex: Engine, name: str, span: Span, folder: Path | None = None) -> Input | None:
    """`folder` is searched first, for this file and for those that it inputs."""
    outer_folders = tex.values.get("imported from") or ()
    if folder:
        tex.state.assign("imported from", (folder, *outer_folders))
    tex.page.mark("input", name, span)

    def leave() -> None:
        if folder:
            tex.state.assign("imported from", outer_folders)
        tex.page.mark("end of input", name, span)

    try:
        if source := open_first(tex, _with_endings(name), span):
            source.on_end = leave
            return source
        is_idle = name.removesuffix(".tex") in standard.SYSTEM_FILES or name.endswith(
            standard.GENERATED_FILES
        )
        if not is_idle and not tex.input.is_package:
            tex.files.append(missing := candidates(tex, _with_endings(name))[0])
            raise InputError(f"cannot read {missing}: there is no such file", span)
    except InputError as error:
        tex.page.fault(error)
    leave()
    return None


@COMMANDS("input @input @@input")
def _input_command(tex: Engine, token: TexToken) -> None:
    following = tex.next_visible()
    tex.push([following] if following else [])
    if following and following.category == t.OPEN:
        name = tex.word()
    else:
        name = ""
        while (part := tex.expanded()) and part.category not in (t.SPACE, t.COMMAND, t.CLOSE):
            name += part.text
        tex.push([part] if part and part.category != t.SPACE else [])
    input_file(tex, name, token.span)


@COMMANDS("include")
def _include(tex: Engine, token: TexToken) -> None:
    name, only = tex.word().removesuffix(".tex"), tex.values.get("only included")
    if only is None or name in only:
        input_file(tex, name, token.span)


@COMMANDS("includeonly")
def _includeonly(tex: Engine, token: TexToken) -> None:
    names = {name.strip().removesuffix(".tex") for name in tex.word().split(",")}
    tex.state.assign("only included", names, everywhere=True)


@COMMANDS("import inputfrom includefrom subimport subinputfrom subincludefrom")
def _import(tex: Engine, token: TexToken) -> None:
    tex.accept("*")
    base = _folders(tex)[0] if token.text.startswith(r"\sub") else tex.folder
    folder = base / tex.word()
    input_file(tex, tex.word(), token.span, folder)


@COMMANDS("subfile subfileinclude")
def _subfile(tex: Engine, token: TexToken) -> None:
    name = Path(tex.word())
    input_file(tex, name.name, token.span, _folders(tex)[0] / name.parent)


@COMMANDS("endinput", "expandable")
def _endinput(tex: Engine, token: TexToken) -> None:
    if doubt := tex.standing_doubt():
        if not tex.input.is_package:
            tex.page.fault(InputError(f"cannot tell whether the file ends here: {doubt}", token.span))
    else:
        tex.input.stop()


@COMMANDS("IfFileExists")
def _if_file_exists(tex: Engine, token: TexToken) -> None:
    mark, name = len(tex.doubts), tex.word()
    found = any(map(os.path.isfile, candidates(tex, _with_endings(name))))
    if not found and name.endswith((".sty", ".cls", ".cfg", ".def", ".aux")):
        tex.doubts.append(f"whether `{name}` is installed is not known")
    tex.choose(found, mark, token)
