"""The many spellings of each symbol, and the one that the grammar knows."""

from __future__ import annotations


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _meanings(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, row in spellings.items() for spelling in row.split()}


GREEK = frozenset(
    """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau
    upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell
    varpi varsigma""".split()
)

SYNONYMS = _meanings(
    {
        ":=": r"\coloneqq \coloneq \triangleq \defeq \eqdef \doteq ≔ ≜",
        "=:": r"\eqqcolon",
        r"\approx": r"\simeq \cong \asymp \approxeq \thickapprox ≈",
        r"\lesssim": r"\lessapprox ≲",
        r"\gtrsim": r"\gtrapprox ≳",
        r"\preceq": r"\preccurlyeq ⪯",
        r"\succeq": r"\succcurlyeq ⪰",
        r"\subseteq": "⊆",
        r"\nabla": r"\grad \triangledown \bigtriangledown ∇",
        r"\partial": "∂",
        r"\sim": r"\thicksim ∼",
        r"\mid": "∣",
        r"\since": r"\because ∵",
        r"\emptyset": r"\varnothing ∅",
        r"\times": "×",
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "!=": r"\ne \neq ≠",
        "<": r"\lt",
        ">": r"\gt",
        "-": "− –",
        "*": r"\ast \star ∗",
        "/": r"\div ÷",
        "'": r"\prime ′ ’",
        ":": r"\colon \vcentcolon",
        "|": r"\vert",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\|": r"\Vert \parallel ‖ ∥",
        r"\cdot": r"\cdotp · ⋅",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots … ⋯",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\land": r"\wedge ∧",
        r"\lor": r"\vee ∨",
        r"\neg": r"\lnot ¬",
        r"\implies": r"\Rightarrow \Longrightarrow \therefore ⇒ ⟹",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔",
        r"\to": r"\rightarrow \longrightarrow \rightsquigarrow \leadsto →",
        r"\downarrow": r"\searrow",
        r"\uparrow": r"\nearrow",
        r"\leftarrow": r"\gets",
        r"\top": r"\intercal ⊤",
        r"\perp": r"\indep ⊥",
        r"\setminus": r"\backslash",
        r"\hat": r"\widehat \Hat",
        r"\bar": r"\overline \Bar \widebar",
        r"\tilde": r"\widetilde \Tilde",
        r"\quad": r"\qquad \hfill \hfil",
        "\\\\": r"\cr \newline",
        r"\in": "∈",
        r"\infty": "∞",
        r"\limsup": r"\varlimsup",
        r"\liminf": r"\varliminf",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\forall": "∀",
        r"\exists": "∃",
        r"\langle": "⟨",
        r"\rangle": "⟩",
        r"\cup": "∪",
        r"\cap": "∩",
    }
)

FUNCTIONS = frozenset({"exp", "log", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh"})
EXTREMA = frozenset({"max", "min", "sup", "inf"})
# Operators that bind a variable, and functions, of which nothing is known but how they are written.
UNKNOWN_BINDERS = frozenset({"argmin", "argmax", "limsup", "liminf", "esssup", "essinf"})
TRACES = frozenset({"tr", "Tr", "trace", "Trace"})
OF_MATRICES = TRACES | {"det", "rank"}
UNKNOWN_FUNCTIONS = OF_MATRICES | set(
    """arcsin arccos arctan cot sec csc coth lg dim deg ker gcd arg Re Im sign sgn diag vol Vol diam
    supp""".split()
)
NAMED_OPERATORS = FUNCTIONS | EXTREMA | UNKNOWN_BINDERS | UNKNOWN_FUNCTIONS | {"lim", "Pr"}

FONTS = _meanings(
    {
        "roman": r"\mathrm \operatorname \operatornamewithlimits \mathup \rm",
        "sans": r"\mathsf \sf",
        "typed": r"\mathtt \tt",
        "italic": r"\mathit \mathnormal \it",
        "bold": r"\mathbf \boldsymbol \bm \pmb \mathbold \bold \symbf \bf",
        "arrow": r"\vec \Vec \overrightarrow",
        "blackboard": r"\mathbb \mathbbm \mathds \Bbb \mathbbold \bb",
        "cal": r"\mathcal \cal",
        "script": r"\mathscr \EuScript",
        "fraktur": r"\mathfrak",
    }
)
WORD_FONTS = frozenset({"roman", "sans", "typed", "italic"})  # in which several letters are one word
VECTOR_FONTS = frozenset({"bold", "arrow"})
SET_FONTS = frozenset({"cal", "script", "fraktur"})
FONT_SWITCHES = _commands("rm sf tt it bf cal")
TEXT = _commands(
    "text textrm textnormal textup textit textbf textsf textsc texttt textsl textmd emph mbox hbox makebox"
)
ACCENTS = _commands("hat bar tilde check breve underline dot ddot")

THIN_SPACES = _commands(", ; : > enspace enskip thinspace medspace thickspace") | {"\\ ", "~"}
INVISIBLE = _commands(
    """! displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere allowbreak displaybreak
    scriptscriptstyle mathstrut strut negthinspace negmedspace negthickspace nobreak relax protect qed xspace
    boldmath unboldmath tiny scriptsize footnotesize small normalsize large Large pause
    centering noindent footnotemark /"""
) | {"\u200b", "\ufeff"}
# These print their argument as it is.
TRANSPARENT = _commands(
    """mathop mathrel mathbin mathord mathopen mathclose mathinner mathpunct ensuremath boxed smash mathclap
    mathllap mathrlap lefteqn shoveleft shoveright"""
)
# These vanish with their first argument, which is a label, a colour or a size.
ANNOTATIONS = _commands("label phantom hphantom vphantom vspace color textcolor index raisebox scalebox")
STRIKING = _commands("cancel bcancel xcancel cancelto")  # what they strike out is read as if it stood
KERNS = _commands("kern mkern mskip hskip")
REFERENCES = _commands("eqref ref cref Cref autoref cite citep citet")
REMARKS = _commands("tag footnote intertext shortintertext")
STACKED = _commands("overset underset stackrel")
SIZES = _commands("left right middle mleft mright") | {
    "\\" + size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}

# Prose that ends a statement, and the property that it claims.
PROPERTIES = {
    "is convex": "convex",
    "is concave": "concave",
    "is increasing": "increasing",
    "is nondecreasing": "increasing",
    "are independent": "independent",
    "independent": "independent",
    **{f"{verb}{word}": "iid" for verb in ("", "are ") for word in ("i.i.d", "iid")},
    "is symmetric": "symmetric",
    "is invertible": "invertible",
    "is positive definite": "positive_definite",
    **{f"is {word}": "psd" for word in ("positive semidefinite", "positive semi-definite", "PSD", "psd")},
}
# The same after a constant, as in `f is L-smooth`.
GRADED = {"-smooth": "smooth", "-Lipschitz": "lipschitz", "-strongly convex": "strongly_convex"}
OF_FUNCTIONS = frozenset({"convex", "concave", "increasing", "subgradient", *GRADED.values()})
MATRIX_PROPERTIES = frozenset({"symmetric", "invertible", "psd", "positive_definite"})

LAWS = _meanings(
    {
        "Normal": "N Normal Gaussian",
        "Bernoulli": "Bernoulli Bern Ber",
        "signs": "Rademacher Rad",
        "Binomial": "Binomial Binom Bin B",
        "Poisson": "Poisson Poiss Pois Poi Po",
        "Geometric": "Geometric Geom Geo",
        "Exponential": "Exponential Expo Exp",
        "ChiSquared": "chi ChiSquared",
        "uniform": "Uniform Unif U",
    }
)
# Where sorts are inferred, the grammar reads these notions by the sorts of their arguments, not by a look.
READ_BY_SORT = frozenset(LAWS.values()) | frozenset(
    """transpose outer identity trace det inverse lambda_max lambda_min operator_norm frobenius_norm psd
    positive_definite Cov gradient KL TV entropy mutual_information finite_divergence finite_entropy
    finite_information log log2""".split()
)

# Words that state a problem of optimisation.
PROBLEMS = ("minimize", "minimise", "maximize", "maximise", "subject to", "find")
# Words of prose that are part of the formula.
PHRASES = {
    "for all": r"\forall",
    "for every": r"\forall",
    "for each": r"\forall",
    "for any": r"\forall",
    **{f"and {word}": r"\forall" for word in ("all", "any", "every", "for all", "for any")},
    "for some": r"\exists",
    "there exists": r"\exists",
    "for": r"\forall",
    "such that": r"\with",
    **dict.fromkeys(("s.t.", "s.t", "satisfying"), r"\with"),
    "with": r"\with",
    "and": r"\land",
    "or": r"\lor",
    "not": r"\neg",
    "implies": r"\implies",
    "if and only if": r"\iff",
    "iff": r"\iff",
    "if": r"\if",
    "else if": r"\if",
    "whenever": r"\if",
    "when": r"\if",
    "otherwise": r"\otherwise",
    "else": r"\otherwise",
    "and so": ",",
    "so that": ",",
    "so": ",",
    "hence": ",",
    "thus": ",",
    "therefore": ",",
    "i.e.": ",",
    **dict.fromkeys(("that is", "equivalently", "or equivalently", "and hence", "and thus"), ","),
    **dict.fromkeys(("and therefore", "which implies", "which gives", "it follows that"), ","),
    "a.s.": r"\as",
    "a.s": r"\as",
    "almost surely": r"\as",
    "with probability 1": r"\as",
    "with probability one": r"\as",
    "w.p. 1": r"\as",
    "w.p.1": r"\as",
    "where": r"\where",
    "since": r"\since",
    "because": r"\since",
    "as": r"\since",
    "using": r"\since",
    "by": r"\since",
    "provided": r"\if",
    "provided that": r"\if",
    "as long as": r"\if",
    "o.w.": r"\otherwise",
    "": "",
}
