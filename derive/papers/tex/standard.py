"""Tables of what is known of LaTeX and its usual packages, which are never read from the machine."""

from __future__ import annotations

from functools import cache
from pathlib import Path

KNOWN = Path(__file__).with_name("known")


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, row in rows.items() for name in row.split()}


# Each display, the amsmath environment that sets its rows in the same way, and its arguments.
DISPLAYS = _table(
    {
        "equation": "equation displaymath",
        "equation o": "dmath",
        "align": "align flalign subeqnarray",
        "align m": "alignat xalignat xxalignat",
        "gather": "gather",
        "multline": "multline",
        "eqnarray": "eqnarray",
        "eqnarray om": "IEEEeqnarray",
        "eqnarray o": "darray",
        "gather o": "dseries",
    }
)
# These print under their own names inside a formula.
INNER_ENVIRONMENTS = "aligned alignedat gathered split multlined array cases dcases pmatrix bmatrix".split()
PICTURES = frozenset(
    "tikzpicture tikzcd pspicture picture axis asy circuitikz forest pgfpicture thebibliography".split()
)
TABLES = frozenset("tabular tabularx tabulary longtable supertabular".split())
VERBATIM = """verbatim verbatim* Verbatim Verbatim* BVerbatim LVerbatim lstlisting minted comment spverbatim
    boxedverbatim verbatimtab alltt tcblisting asy asydef sageblock sagesilent pycode luacode CCSXML"""

# Documents test for these to learn which engine runs them, which is taken to be pdfTeX.
PRIMITIVES = _commands("relax pdfoutput pdftexversion pdfinfo eTeXversion")
# Their argument is text, also inside a formula.
TEXT_BOXES = _commands(
    """text mbox hbox fbox textrm textsf texttt textbf textit textsl textsc textup textnormal emph tag
    intertext shortintertext"""
)
MATHS_ONLY = _commands("le leq ge geq ne neq frac sum prod int sqrt mathbb mathcal cdot approx")
PRINTED_AS = {"~": " ", "\\ ": " ", "\\,": " ", "\\\\": " ", r"\quad": " ", r"\ldots": "…", r"\dots": "…"}

# Classes redefine these for a title or a bookmark. They print no symbol, so that casts no doubt on a formula.
LAYOUT = _commands("\\ , ; ! par label ref eqref cite footnote nonumber notag protect quad qquad")
INPUTS = _commands("input include subfile import subimport inputfrom subinputfrom includefrom")
# Whether each is followed by the command that it defines, or by a name without a backslash.
DEFINERS = {
    "\\" + name: follows
    for name, follows in _table(
        {
            "command": """def gdef edef xdef let newcommand renewcommand providecommand DeclareRobustCommand
            DeclareMathOperator DeclarePairedDelimiter DeclarePairedDelimiterX NewDocumentCommand
            RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand newrobustcmd renewrobustcmd
            LetLtxMacro NewCommandCopy RenewCommandCopy newcommandx renewcommandx""",
            "name": "newenvironment renewenvironment csdef csgdef @namedef excludecomment includecomment",
        }
    ).items()
}

# Files of a TeX installation that documents input, and that neither print nor define mathematics.
SYSTEM_FILES = frozenset(
    """glyphtounicode glyphtounicode-cmr pdfcolor epsf psfig xy xypic amssym amssym.def mssymb insbox pictex
    prepictex postpictex supp-pdf supp-pdf.mkii random binhex ushyphex cyracc.def tikz pgf pstricks pst-node
    colordvi rotate texdraw diagxy xstring listofitems size10.clo size11.clo size12.clo bk10.clo bk11.clo
    bk12.clo leqno.clo fleqn.clo ix-utf8enc.dfu t1enc.def""".split()
)
# An earlier run of LaTeX writes these, so a source that comes without them has lost nothing.
GENERATED_FILES = (".aux", ".toc", ".lof", ".lot", ".ind", ".bbl", ".gls", ".nls", ".out")
# Names such as `\color@red` are also defined by code that is not read.
SHARED_TABLES = frozenset(
    "beamer caption color cref fnum ftype math mode symbol theorem toclevel tikz".split()
)
# A copy of one of these beside a document is not read: it sets no formula, and needs LaTeX's internals.
LAYOUT_PACKAGES = frozenset(
    """natbib fancyhdr algorithm algorithmic algorithm2e algorithmicx algpseudocode url hyperref geometry
    caption subcaption subfig subfigure booktabs enumitem titlesec microtype lineno eso-pic times cite
    wrapfig multirow setspace float xcolor color graphicx lastpage forloop fullpage breakurl
    article report book amsart amsbook amsproc memoir scrartcl scrreprt scrbook beamer""".split()
)
# What derive carries out itself, so that a copy beside a document is not read either.
SUPPLIED_PACKAGES = frozenset(
    """amsmath amssymb amsthm amsfonts mathtools IEEEtrantools breqn empheq comment verbatim listings fancyvrb
    minted environ etoolbox ifthen xifthen xparse xspace import subfiles thmtools thm-restate cleveref
    ntheorem xargs physics braket mleftright bm""".split()
)
ENCODINGS = _table(
    {
        "latin-1": "latin1",
        "iso8859-2": "latin2",
        "iso8859-9": "latin5",
        "iso8859-15": "latin9",
        "cp1252": "ansinew cp1252",
        "cp1250": "cp1250",
        "cp1251": "cp1251",
        "cp850": "cp850",
        "cp437": "cp437",
        "koi8-r": "koi8-r",
        "mac-roman": "applemac",
        "utf-8": "utf8 utf8x ascii",
    }
)


@cache
def _names() -> dict[str, str]:
    rows = (KNOWN / "names.txt").read_text("utf-8").replace("\n ", " ").splitlines()
    return dict(row.split(":", 1) for row in rows if not row.startswith("#"))


def names_of(package: str) -> set[str]:
    """The commands that a package or a class defines. Those of LaTeX itself are under `latex`."""
    return {"\\" + name for name in _names().get(package, "").split()}
