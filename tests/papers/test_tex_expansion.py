"""Which displays a document prints, and under which macros."""

import shutil
import sys
from pathlib import Path

import pytest

from derive.papers.tex.document import expand_document
from derive.papers.tex.page import Maths
from derive.source import InputError

sys.path.insert(0, str(Path(__file__).parents[2]))
from soundness.tex_documents import compared  # noqa: E402

CLASS = r"\documentclass{article}"


@pytest.fixture
def printed(tmp_path):
    """Each display without its delimiters and spaces, and each fault after `!`."""

    def run(text, others=None, main="main.tex"):
        for name, content in {main: text, **(others or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        found = []
        for item in expand_document(tmp_path / main).items:
            fault = item if isinstance(item, InputError) else getattr(item, "fault", None)
            if fault and getattr(item, "is_display", True):
                found.append("!" + fault.message)
            elif isinstance(item, Maths) and item.is_display:
                found.append(
                    "".join(token.text for token in item.tokens).removeprefix(r"\[").removesuffix(r"\]")
                )
        return found

    return run


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("seed", [0, 1, 3])
def test_generated_documents_print_what_pdflatex_prints(seed):
    by_tex, by_derive = compared(seed)
    assert by_derive == by_tex and by_tex


@pytest.mark.parametrize(
    ("text", "displays"),
    [
        (r"\[\expandafter\ifx\csname new\endcsname\relax1\else2\fi\]", ["1"]),
        (r"\expandafter\ifx\csname new\endcsname\relax\[1\]\else\[2\]\fi", ["1"]),
        (r"\def\a{1}\edef\b{\a\noexpand\a}\def\a{2}\[\b\]", ["12"]),
        (r"\def\a{1}\begingroup\def\a{2}\[\a\]\endgroup\[\a\]{\global\let\a=b}\[\a\]", ["2", "1", "b"]),
        (r"\def\a{1}\[\def\a{2}\a\]\[\a\] $\gdef\a{3}$ \[\a\]", ["2", "1", "3"]),
        (r"\def\a{1}\begin{gather}\def\a{2}\a\\\a\end{gather}", [r"\begin{gather}2\\1\end{gather}"]),
        (r"\let\old\le\renewcommand{\le}{\ge}\[a\old b\le c\]", [r"a\leb\gec"]),
        (r"\def\E[#1]{(#1)}\def\p#1#{<#1>}\[\E[a]\p x{y}\]", ["(a)<x>{y}"]),
        (r"\def\a#1{\def\b##1{#1##1}}\a x\[\b y\]", ["xy"]),
        (
            r"\def\d#1{\ifx#1\d\else\csdef{v#1}{#1#1}\expandafter\d\fi}\d ab\d\[\vb\]",
            ["bb"],
        ),
        (r"\makeatletter\@for\l:=a,b\do{\expandafter\edef\csname v\l\endcsname{\l0}}\[\va\vb\]", ["a0b0"]),
        (r"\makeatletter\def\s{\@ifstar{1}{2}}\def\o{\@ifnextchar[{3}{4}}\[\s*\s\o[\o\]", ["123[4"]),
        (r"\newcount\n\loop\advance\n1 \[\the\n\]\ifnum\n<3 \repeat", ["1", "2", "3"]),
        (r"\providecommand{\x}{1}\providecommand{\x}{2}\providecommand{\log}{3}\[\x\log\]", [r"1\log"]),
        (r"\newcommand{\a}{1}\newcommand{\a}{2}\[\a\]", ["1"]),
        (r"\usepackage{physics}\providecommand{\abs}[1]{#1}\[\abs{x}\]", [r"\left\lvertx\right\rvert"]),
        (r"\DeclareMathOperator*{\a}{am}\[\a\]", [r"\operatorname{am}"]),
        (r"\DeclarePairedDelimiter\a(]\[\a*{x}\a[\big]{y}\]", [r"\left(x\right]\left(y\right]"]),
        (r"\DeclarePairedDelimiterX\a[2]<>{#1,#2}\[\a*{x}{y}\]", [r"\left<x,y\right>"]),
        (r"\NewDocumentCommand\a{e{_} r()}{\IfValueT{#1}{#1}#2}\[\a_1(f(x))\a(y)\]", ["1f(x)y"]),
        (r"\newcommandx\a[2][1=p,2=q]{#1#2}\[\a\a[x]\]", ["pqxq"]),
        (r"\NewDocumentEnvironment{hide}{+b}{}{}\begin{hide}\[1\]\end{hide}\[2\]", ["2"]),
        ("\\excludecomment{old}\\begin{old}\n\\[1\\]\n\\end{old}\n\\[2\\]", ["2"]),
        ("\\newenvironment{old}{\\comment}{\\endcomment}\\begin{old}\n\\[1\\]\n\\end{old}\\[2\\]", ["2"]),
        (r"\MakeShortVerb{\|} |$$| \[1\] \mintinline{c}{%} \[2\] \href{a%b}{c} \[3\]", ["1", "2", "3"]),
        (r"\catcode`\*=13 \def*{y}\[x*\]", ["xy"]),
        (r"\begin{empheq}[box=\fbox]{align}a\end{empheq}", [r"\begin{align}a\end{align}"]),
        (r"\[a\text{ if $b$}\] $x$$y$ $$c\eqno(1)$$", [r"a\text{if$b$}", r"c\quad"]),
        (
            CLASS + r"\def\a{1}\AtBeginDocument{\def\a{2}}\def\a{3}\begin{document}\[\a\]\end{document}\[4\]",
            ["2"],
        ),
        (r"\def\a{1}\begin{tabular}{pp}\def\a{2}&\[\a\]\end{tabular}", ["1"]),
        (r"\usepackage[disable]{todonotes}\todo[inline]{\[1\]}\[2\]", ["2"]),
        (r"\usepackage[a]{optional}\opt{a,c}{\[1\]}\opt{b}{\[2\]}", ["1"]),
        (r"\usepackage{changes}\[\replaced{1}{2}\deleted{3}\]", ["1"]),
        ("\\documentclass{beamer}\\begin{frame}<0>\n\\[1\\]\n\\end{frame}\\[\\only<2->{2}\\]", ["2"]),
        (r"\[1\]\stop\[2\]", ["1"]),
        (r"\def\a{1}\AtBeginEnvironment{proof}{\def\a{2}}\begin{proof}\[\a\]\end{proof}\[\a\]", ["2", "1"]),
        ("\\documentclass{exam}\\begin{document}\\begin{solution}\n\\[1\\]\n\\end{solution}\\[2\\]", ["2"]),
        ("\\documentclass[answers]{exam}\\begin{document}\\begin{solution}\\[1\\]\\end{solution}", ["1"]),
        ("\\begin{filecontents}{d.tex}\n\\def\\a{1}\n\\end{filecontents}\n\\input{d}\\[\\a\\]", ["1"]),
        (
            r"\makeatletter\def\equation{\@internal$$}\begin{equation}a\end{equation}",
            [r"\begin{equation}a\end{equation}"],
        ),
    ],
)
def test_macros_and_displays(printed, text, displays):
    assert printed(text) == displays


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\ifpdf\[1\]\fi", "whether TeX prints"),
        (r"\ifpdf\else\[1\]\fi", "whether TeX prints"),
        (r"\ifpdf\def\a{1}\else\def\a{2}\fi\[\a\]", "what a macro means"),
        (r"\def\a{1}\def\set{\def\a{2}}\ifpdf\set\fi\[\a\]", "what a macro means"),
        (r"\def\a{1}\ifdim\textwidth>5cm \def\a{2}\fi\edef\b{\a}\[\b\]", "what a macro means"),
        (r"\newif\ifa\ifpdf\atrue\fi\ifa\[1\]\fi", "whether TeX prints"),
        (r"\ifnum\value{page}>1 \[1\]\fi", "whether TeX prints"),
        (r"\IfFileExists{other.sty}{\def\a{1}}{\def\a{2}}\[\a\]", "what a macro means"),
        (r"\def\a{1}\strange{\def\a{2}}\[\a\]", "what a macro means"),
        (r"\def\a{1}\pgfmathsetmacro\a{2}\[\a\]", "what a macro means"),
        (r"\csname half\endcsname\[\half x\]", "what a macro means"),
        (r"\documentclass{beamer}\[1\only<1>{+1}\only<2->{-1}\]", "what a macro means"),
        (r"\newcommand\a[1][]{1}\let\b\a\renewcommand\a[1][]{2}\[\b\]", "what a macro means"),
        (r"\def\a{1}\everydisplay{\def\a{2}}\[\a\]", "what a macro means"),
        (r"\def\a{1}\makeatletter\define@key{f}{k}{\def\a{#1}}\setkeys{f}{k=2}\[\a\]", "what a macro means"),
        (r"\setbox0=\vbox{\[1\]}", "whether TeX prints"),
        (r"\begin{strange} x^2 \ge x \end{strange}", "`strange` may open"),
        (r"\beq x \ge 1 \eeq", "may open one"),
        (CLASS + r"\newcommand{\le}{\ge}\begin{document}\[a\le b\]", "refuses to define"),
        (r"\[ a < b", "never closed"),
        (r"\iffalse \[1\]", r"no `\fi`"),
        (r"\input{gone}", "no such file"),
        (r"\input{main}", "inputs itself"),
        (r"\input{/dev/zero}", "no such file"),
        (r"\usepackage[ebcdic]{inputenc}", "is not known"),
    ],
)
def test_what_cannot_be_told_is_said(printed, text, cause):
    found = printed(text)
    assert found and all(item.startswith("!") for item in found) and cause in found[0]


@pytest.mark.parametrize(
    "text",
    [
        r"\def\a{\a}\a",
        r"\def\a{\a\a}\[\a\]",
        r"\def\a#1{\a{#1#1}}\a x",
        r"\def\a{x\a}\edef\b{\a}",
        r"\def\a{\csname\a}\a",
        r"\def\a{\begingroup\a}\a",
        r"\loop\iftrue\repeat",
        r"\def\a{\[1\]\a}\a",
        r"\def\a{\expandafter\a\romannumeral2000000000 }\a",
        r"\newtoks\t\t={\the\t}\the\t",
        "{" * 5000,
        r"\def\a{\a}" + "\\a\n" * 500,
    ],
)
def test_no_document_runs_without_end(printed, monkeypatch, text):
    monkeypatch.setattr("derive.papers.tex.expander.MAX_RUN", 20_000)
    monkeypatch.setattr("derive.papers.tex.expander.MAX_WORK", 60_000)
    assert any(item.startswith("!") for item in printed(text))


def test_a_document_runs_no_program_and_writes_no_file(printed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = r'\immediate\write18{touch made}\openout1=made \write1{x}\input{|"touch made"}\[1\]'
    assert printed(text)[-1] == "1" and [path.name for path in tmp_path.iterdir()] == ["main.tex"]


def test_a_private_file_is_not_read(printed):
    files = {"key.pem": "secret", "paper/.netrc": "secret", "macros.tex": r"\def\k{1}"}
    found = printed(r"\input{../macros}\[\k\] \[\input{../key.pem}\] \input{.netrc}", files, "paper/main.tex")
    assert found[0] == "1" and len(found) == 3 and all("is not read" in item for item in found[1:])


def test_inputs_that_multiply_are_refused(printed):
    layers = {f"f{k}.tex": rf"\input{{f{k + 1}}}" * 10 for k in range(9)}
    assert "at most" in printed(r"\input{f0}", {**layers, "f9.tex": ""})[-1]


def test_included_imported_and_subfiles(printed):
    text = (
        CLASS
        + r"\includeonly{a}\def\k{1}\begin{document}\include{a}\include{b}\import{s/}{c}\subfile{s/e}\[9\]"
    )
    sub = r"\documentclass[../main]{subfiles}\def\k{0}\begin{document}\[\k5\]\input{d}\end{document}\[0\]"
    files = {
        "a.tex": r"\[2\]",
        "b.tex": r"\[0\]",
        "s/c.tex": r"\input{d}",
        "s/d.tex": r"\[3\]",
        "s/e.tex": sub,
    }
    assert printed(text, files) == ["2", "3", "15", "3", "9"]
    assert printed(sub.replace(r"\def\k{0}", ""), main="s/e.tex") == ["15", "3"]


def test_a_local_class_and_its_options(printed):
    own = r"\def\k@{1}\DeclareOption{two}{\def\k@{2}}\ProcessOptions\LoadClass{article}\def\k{\k@}"
    assert printed(r"\documentclass[two]{own}\begin{document}\[\k\]", {"own.cls": own}) == ["2"]


def test_a_copy_of_a_standard_package_is_not_read(printed):
    copy = "\\def\\a{\\[0\\]}\\a\n" * 60
    assert printed(CLASS + r"\usepackage{natbib}\begin{document}\[1\]", {"natbib.sty": copy}) == ["1"]


def test_a_chapter_is_read_under_its_root(printed):
    root = CLASS + r"\def\k{1}\begin{document}\[0\]\input{parts/one}\input{parts/two}\[0\]\end{document}"
    files = {"book.tex": root, "parts/one.tex": r"\def\k{2}"}
    assert printed(r"\[\k\]", files, "parts/two.tex") == ["2"]
    assert printed("%!TEX root = ../book.tex\n\\[\\k\\]", main="parts/draft.tex") == ["1"]
    other = {"slides.tex": root.replace(r"\input{parts/one}", "")}
    assert "print this differently" in printed(r"\[\k\]", other, "parts/two.tex")[0]


def test_the_declared_encoding_holds_for_inputs_too(printed):
    text = CLASS + r"\usepackage[latin1]{inputenc}\begin{document}\input{part}"
    assert printed(text, {"part.tex": "\\[a × b\\]".encode("latin-1")}) == ["a×b"]


def test_what_a_macro_gives_is_placed_at_its_call(tmp_path):
    (tmp_path / "a.tex").write_text("\\def\\s#1{#1^2}\n\\[ \\s{x} \\]")
    (display,) = [item for item in expand_document(tmp_path / "a.tex").items if isinstance(item, Maths)]
    places = [
        (token.text, token.span.line, token.span.column, token.span.end_column) for token in display.tokens
    ]
    assert places[1:3] == [("x", 2, 7, 8), ("^", 2, 4, 9)]


def test_a_style_that_keeps_its_own_table_of_environments_loses_no_display(printed):
    style = r"""\let\org@begin\begin
        \def\begin#1{\@ifundefined{TABLE@#1}{\org@begin{#1}}{}}
        \def\enter#1{\expandafter\gdef\csname pseudo@#1\endcsname{}}"""
    text = CLASS + r"\usepackage{journal}\begin{document}\begin{math}\end{math}\begin{gather}a\end{gather}"
    assert printed(text, {"journal.sty": style.replace("TABLE", "pseudo")}) == [
        r"\begin{gather}a\end{gather}"
    ]
    assert "cannot tell" in printed(text, {"journal.sty": style.replace("TABLE", "other")})[-1]


@pytest.mark.parametrize(
    "text",
    [
        r"\input{main.aux}\input{\jobname.toc}",
        r"\def\{{\char`\{}\{",
        r"\CustomVerbatimEnvironment{code}{Verbatim}{}\begin{code} x^2 \end{code}",
        r"\makeatletter\def\maketitle{\@box{\maketitle}}\maketitle",
    ],
)
def test_what_prints_no_formula_is_no_fault(printed, text):
    assert printed(text + r"\[a\]") == ["a"]


def test_a_doubtful_branch_casts_doubt_on_symbols_and_not_on_line_breaks(printed):
    found = printed(r"\def\x{a}\ifpdf\def\\{ }\def\x{b}\fi \[a\\b\] \[\x\]")
    assert found[0] == r"a\\b" and "cannot tell" in found[1]
