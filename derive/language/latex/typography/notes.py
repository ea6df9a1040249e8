"""Words beside a formula. Only a label or a reason means nothing for what the formula says."""

from __future__ import annotations

import re
from dataclasses import dataclass

from derive.language.latex.guesses import Guess
from derive.language.latex.typography.vocabulary import GREEK
from derive.source import InputError, Span


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})\b".replace("_", " "), re.IGNORECASE)


_REFERENCE = re.compile(r"\\(?:[a-zA-Z]*ref|cite[a-z]*)\s*\{([^{}]*)\}")
_COMMAND = re.compile(
    r"\\(?:text[a-z]*|math[a-z]*|mbox|rm|tiny|small|[a-z]*size|[a-z]*style|substack)\b|[{}$]"
)
_LABEL = re.compile(r"[(\[]\s*([a-z]|[ivx]+|[IVX]+|[A-Z]|([A-Z]\.?)?[\d.]+[a-z']?)\s*[)\]]|\d[\d.]*")
_MARK = re.compile(r"(\\(d?dag(ger)?|sharp|diamond|bullet|triangle|(black)?square|[a-z]+suit)|[*(),\s])*")
_RELATION = re.compile(r"[<>=]|\\(?:in|notin|sim|perp|to|approx|subset(eq)?|succeq|preceq|ll|gg)\b")
_CITING = re.compile(r"\W*(by|since|because|using|from|due to|via|see|cf|as|use)\b", re.IGNORECASE)
_GOING_ON = re.compile(r"\W*(and|then|which|with|applied|together|followed)\b", re.IGNORECASE)
_SHORT_TAG = re.compile(r"[\w*']{1,2}|[ivx]+|(?![a-z]+$)[\w.*']{3}|[A-Z\d.-]+")
# On a relation, these say that it holds in law, in an order of laws or in norm.
_ON_A_RELATION = re.compile(r"\(?(law|dist\w*|norm|st|i?cx|lr)\)?")
# The relation then is another one than the page shows.
_CHANGING = _any_word(
    r"""w_?h_?p w_p wp with_(\w+_){0,2}prob\w* in_(law|distribution|probability|expectation|mean|the_limit)
    on_average up_to approx\w* roughly asymptotically mod modulo i_o a_e infinitely eventually
    almost_every\w* false wrong incorrect fails? cannot contradiction impossible (does|is|need|do)_not
    weakly to_\w+_order as_\w+_(grows|increases|tends|goes|gets|becomes) not_(true|always|in_general|valid)
    ignor\w+ neglect\w* omit\w* heuristic\w* informal\w* sig_fig\w*
    (first|second|leading|higher|lower)_order_terms? (same|equal)_(law|distribution)s?
    as_(laws|distributions)"""
)
_RESTRICTING = _any_word(
    r"""if for when whenever where provided unless assuming suppose except only on given under sense case
    large small"""
)
_SUPPOSED_TITLE = _any_word("case cases goal want claim wts show hypothesis null alternative event")
_REASONS = _any_word(
    r"""inequalit\w+ ineq identity lemma theorem thm proposition prop corollary claim fact eq eqn
    equation rule formula bound law property expan\w+ algebra arithmetic simplif\w+ rearrang\w+
    factor\w* cancel\w* telescop\w+
    substitut\w+ linearity monotonicity definition def assumption hypothesis induction inductive independence
    convexity concavity smoothness lipschitz\w* condition
    symmetry symmetrization optimality tower triangle union
    jensen\w* markov\w* chebyshev\w* chernoff hoeffding\w* bernstein\w* cauchy schwarz schwartz
    holder\w* hölder\w*
    young\w* taylor\w* fubini\w* tonelli\w* bayes pinsker\w* minkowski\w* fatou\w* stirling\w* am_gm cs c_s"""
)
# With the reasons, the words that only name a rule or a row.
_NAMING = _any_word(
    r"""the a an of and to in s above previous last again revisited restated step update problem method
    principle duality feasibility slackness stationarity convergence dominated monotone chain product sum
    quotient power mean value total probability expectation variance iterated integration parts change
    variables? strong reverse maximal conditional conditioning geometric series binomial gradient descent
    projection recursion associativity commutativity distributivity \w*additivity homogeneity invariance
    cyclic trace norm \w*negativity positivity boundedness unbiasedness orthogonality continuity
    normali[sz]\w+ i_i_d iid term sides?"""
)
# The reason stands for a hypothesis that may not be among those that were read.
_SUPPOSING = _any_word(
    r"""since because as independen\w+ convex\w* concav\w+ smooth\w* lipschitz\w* assum\w+ hypothes\w+ def
    definitions? symmetr\w+ monoton\w+ induct\w+ optimal\w* choice construction positiv\w+ \w*negativ\w+
    jensen\w* markov\w* iid i_i_d boundedness"""
)


@dataclass(frozen=True)
class Note:
    span: Span
    cites: tuple[str, ...] = ()
    guess: Guess | None = None
    error: InputError | None = None  # the formula beside it cannot be read without it
    covers_all: bool = False  # it may bear on every link of its statement
    leads: bool = False  # it stands before the side that it speaks of, not after
    is_a_tag: bool = False  # it may well only name its row, so a step is read in spite of it


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", _COMMAND.sub(" ", _REFERENCE.sub(" ", text)))


def _shown(text: str) -> str:
    return " ".join(_COMMAND.sub("", _REFERENCE.sub("", text)).split())


def is_label(text: str) -> bool:
    """`(a)`, `(iv)`, `(3.1)`, a star, or nothing but references."""
    shown = _shown(text)
    return bool(_LABEL.fullmatch(shown) or _MARK.fullmatch(shown))


def is_reason(text: str) -> bool:
    return bool(_CITING.match(_shown(text)) or _REASONS.search(" ".join(plain_words(text))))


def _only_names(text: str) -> bool:
    """Whether each word is known to name a rule or a row. Beside such a word, capitals are people's names."""
    shown = re.sub(r"\\[A-Za-z]+|\w+'s?(?!\w)", " ", _shown(text).replace('\\"', ""))
    words = " ".join(plain_words(shown))
    rest = _NAMING.sub("", _REASONS.sub("", words)).split()
    unknown = [word for word in rest if len(word) > 1 and word not in GREEK and not word.isupper()]
    return not unknown or (bool(_REASONS.search(words)) and all(word[0].isupper() for word in unknown))


def _gives_reasons(text: str) -> bool:
    """A reason ends at a comma, and words after `in` say in what sense a relation holds."""
    first, *later = re.split(r"(?<!\\)[,;]", _REFERENCE.sub("", text))
    words = plain_words(re.sub(r"\\(times|cdot|ast|circ|bullet)\b", "", first))
    is_a_name = bool(words) and words[0].lower() != "in" and _only_names(first)
    return bool(_CITING.match(_shown(first)) or is_a_name) and all(
        _CITING.match(_shown(part)) or _GOING_ON.match(_shown(part)) or _only_names(part) for part in later
    )


def is_a_title(text: str) -> bool:
    words = " ".join(plain_words(text))
    return not (_CHANGING.search(words) or _RESTRICTING.search(words) or _SUPPOSED_TITLE.search(words))


def is_a_condition(text: str) -> bool:
    return bool(_RESTRICTING.match(" ".join(plain_words(text))))


def read_note(text: str, span: Span, place: str = "") -> Note:
    """`place` is the command that holds the words, or the relation that they stand on."""
    cites = tuple(label.strip() for found in _REFERENCE.findall(text) for label in found.split(","))
    if place == "struck":
        return Note(span, guess=Guess("excuse", "what is struck out may be known to vanish"), covers_all=True)
    shown, words = _shown(text), " ".join(plain_words(text))
    refusal = InputError(
        f"cannot read `{shown}`, which may change what is claimed",
        span,
        "write a condition as a formula after `if`, and a reason after `by`",
    )
    leads = place not in ("", "tag", "footnote", "brace")
    supposed = Guess("doubt", f"`{shown}` may stand for a hypothesis")
    is_short = _SHORT_TAG.fullmatch(shown) and not (
        _CHANGING.search(words) or words == "IID" or "mathbb" in text
    )
    if is_label(text) or (place == "tag" and is_short):
        return Note(span, cites, leads=leads)
    if place == "brace":
        claims = Guess("doubt", f"`{shown}` under a brace is not checked", refusal)
        return Note(span, cites, claims if _RELATION.search(shown) else None)
    if place.endswith(("intertext", "footnote")):
        return Note(
            span,
            cites,
            Guess("restriction", "the words between the rows do not narrow what is said", refusal),
            leads=leads,
        )
    changes = _CHANGING.search(words) or (leads and _ON_A_RELATION.fullmatch(shown))
    if changes or re.search(r"\\(to|rightarrow)\s*\+?(\\infty|0)", shown) or "?" in shown:
        return Note(span, cites, error=refusal)
    restricts = bool(_RESTRICTING.search(words) or _RELATION.search(shown))
    if not restricts and _gives_reasons(text):
        is_a_rule = is_reason(text) and not (_SUPPOSING.search(words) or re.search(r"\d", shown))
        return Note(span, cites, None if is_a_rule else supposed, leads=leads)
    unread = Guess("restriction", f"`{shown}` does not narrow what is said", refusal)
    covers_all = restricts and not is_reason(text)
    return Note(span, cites, unread, None, covers_all, leads, place == "tag" and not restricts)
