"""What the field's usual words say of a symbol: "independent random variables", "an $L$-smooth function"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.language.latex.tokens import Tokens
from derive.papers.tex.page import Maths
from derive.papers.text.structure import FORMULA as F
from derive.papers.text.structure import Sentence
from derive.papers.text.symbols import spelling

SORTS = {
    r"random (variables?|vectors?)|r\.v\.s?|i\.?i\.?d\.?": "random",
    r"sample (mean|average|variance)": "random",
    r"vectors?": "vector",
    r"matri(x|ces)": "matrix",
    r"events?": "event",
    r"functions?": "function",
    r"integers?|natural numbers?": "integer",
    r"constants?": "constant",
    r"(real )?numbers?|reals|scalars?": "number",
    r"(?:(an?|the|any|convex|finite|non-?empty|closed|open|compact) )(sub)?sets?": "set",
}
_P = rf"(?P<P>{F}|\d+)"
_WITH = r"( random| variables?| distributed| trials| r\.v\.s?)*( each)? with( success| common)?"
_MINIMISER, _CENTRED = "S in argmin(P(point) for point in vector)", "0 = E[S]"
WHOLE = "S in int"
# What only some authors mean by their words is a condition.
PROVISOS = {_MINIMISER: "`{}` minimises over the whole space", _CENTRED: "`{}` has mean 0"}
# In the plain notation. `S` is the symbol or a member of its family, `FAMILY` all, and `P` the parameter.
PROPERTIES = {
    r"non-? ?negative(?! definite)": "S >= 0",
    r"non-? ?positive": "S <= 0",
    r"(?<!non )positive(?![- ]?(semi|definite))": "S > 0",
    r"(?<!non )negative(?![- ]?(semi|definite))": "S < 0",
    r"non-? ?zero": "S != 0",
    r"(?<!wise )(?<!conditionally )(?<!linearly )"
    r"independent(?! (of|across|given|cop))": "independent(FAMILY)",
    r"i\.?i\.?d\.?(?! given)|independent(,| and)? identically distributed": "iid(FAMILY)",
    r"(mean|expectation)[- ](zero|0)|zero[- ]mean|cent(e?red)(?! at)": "E[S] = 0",
    rf"(mean|expectation|expected value) {_P}": "E[S] = P",
    rf"variance {_P}": "Var[S] = P",
    rf"standard deviation {_P}": "Var[S] = P^2",
    r"unit variance": "Var[S] = 1",
    r"(?<!square )integrable|finite (mean|expectation)": "integrable(S)",
    r"finite (\w+ and )?(variance|second moment)|square[- ]integrable": "integrable(S^2)",
    r"standard (normal|Gaussian)": "normal(S, 0, 1)",
    r"Rademacher(?! complex)": "rademacher(S)",
    rf"sub-?[gG]aussian[\w ]* variance prox(y|ies) {_P}": "subgaussian(S, P)",
    rf"(?P<SIGMA>{F}|1)[- ]sub-?[gG]aussian": "subgaussian(S, P^2)",
    r"(?<!strongly )convex(?! (set|domain|subset|body|hull|combination|cone))": "convex(S)",
    r"convex(?= (sub)?sets?)": "convex(S)",
    r"finite(?= (\w+ )?((sub)?sets?|class))": "finite(S)",
    r"non-? ?empty": "nonempty(S)",
    r"concave": "concave(S)",
    r"(?<!non )increasing|non-?decreasing": "increasing(S)",
    rf"{_P}[- ]Lipschitz(?! (continuous )?(gradient|Hessian))": "lipschitz(S, P)",
    rf"{_P}[- ](gradient Lipschitz|smooth|Lipschitz (continuous )?gradient)": "smooth(S, P)",
    rf"{_P}[- ]strongly[- ]convex": "strongly_convex(S, P)",
    r"symmetric(?= (\w+ )?matri)": "symmetric(S)",
    r"positive semi-?definite|PSD": "psd(S)",
    r"positive[- ]definite": "positive_definite(S)",
    r"integers?|natural numbers?": WHOLE,
    r"unit vectors?": "norm(S) = 1",
    r"invertible|non-?singular": "invertible(S)",
    r"orthogonal (?=matri)\w+": "transpose(S)*S = identity(dimension)",
    rf"smooth(?= with)[\w ]* (constant|parameter) {_P}": "smooth(S, P)",
    rf"strongly[- ]convex[\w ]* (constant|parameter|modulus) {_P}": "strongly_convex(S, P)",
    rf"Lipschitz( continuous)?( function)? with( Lipschitz)? (constant|parameter) {_P}": "lipschitz(S, P)",
    rf"(?<!local )(minimi[sz]er|optimi[sz]er|optimum) of (?P<P>{F})": _MINIMISER,
    rf"Bernoulli{_WITH} (parameter|probability) {_P}": "bernoulli(S, P)",
    rf"Poisson{_WITH} (parameter|rate|mean) {_P}": "S ~ Poisson(P)",
    rf"exponential{_WITH} rate {_P}": "S ~ Exponential(P)",
    **{
        rf"{kind}-?martingale (with respect to|w\.r\.t\.|adapted to)( the| a)?( filtration)? (?P<P>{F})"
        rf"|(?P<Q>{F})-{kind}-?martingale": f"{kind}martingale(FAMILY, P)"
        for kind in ("", "sub", "super")
    },
}
# The sort that a property shows of its subject.
_IMPLIED_SORTS = {
    "random": r"E\[|Var\[|normal|rademacher|subgaussian|bernoulli|S ~|\w*martingale",
    "matrix": r"symmetric|psd|positive_definite|transpose",
    "function": r"smooth|strongly_convex|lipschitz",
}
_SUBJECTS = rf"{F}(?:(?:,| and|, and) {F})*"
_STOP = r"(?:then|such|so|let|suppose|assume|if|where|for|we"
_STOP += r"|which|whose|that|when|(?<!respect )(?<!adapted )to|be|is|are|has|have|from|by)\b"
_AFTER = re.compile(
    rf"(?P<subjects>{_SUBJECTS}) (?:be|is|are|has|have|denotes?|(?=with (?:finite|mean|zero|variance)))"
    rf"(?P<words>(?:(?!\b{_STOP}| (?:and|,) {F} (?:be|is|are|an?|\w+ive)\b|, the\b|[;:]).)*)"
)
_BEFORE = re.compile(
    rf"(?P<words>(?:(?:{F}|\d+)-)?(?:(?!{_STOP}|(?:of|and|in|on|over|at|under)\b)"
    rf"\b[A-Za-z][A-Za-z.-]*,? ){{1,5}})"
    rf"(?<!, )(?P<subjects>{_SUBJECTS})(?!-)"
)
# What follows one of these is said of something else, as in "a function of positive numbers".
_OTHER_THING = re.compile(
    r"\b((?<!mi[sz]er )(?<!optimum )of|on|over|in|at|(?<!martingale )with respect|under|between"
    r"|and (an?|the|its))\b"
)
_PARAMETER = re.compile(r"\b(means?|variances?|expectation|parameters?|prox(y|ies)|of|on|over|in) $")
_COLLECTION = re.compile(r"\b(sequence|collection|family|sample) of\b")
_CONCLUDING = re.compile(r"(^\W*|\b(then|thus|hence|so|therefore|moreover|also),? )(the |each )?$", re.I)
_DEFINING = re.compile(r"\b(if|iff|when\w*|called|said|say|means?|example|not)\b", re.IGNORECASE)
# After "with", these are said of something that the symbol has.
_OF_ITSELF = re.compile(r"S [<>!]|psd|positive_definite|symmetric|invertible|convex|concave|increasing")
# An adjective is said of the last word of its phrase: "the negative entropy" is not negative.
_PHRASE = re.compile(
    r"(,? (?!(and|but|with|each|taking|satisf\w+|defin(e|ed|ing)|drawn|distributed|identically|indexed|iff?"
    r"|as|it|since|i\.e|s\.t|w\.r\.t|then|thus|hence|we|let|the|for|suppose|by|note)\b)[a-z][\w.'-]*)*",
    re.IGNORECASE,
)
_OF_THE_SYMBOL = re.compile(
    r"""(variable|vector|r\.?v|threshold|quadratic|disjoint|non-?empty
    |number|real|integer|constant|scalar|parameter|weight|value|rate|size
    |function|map|loss|losse|cost|objective|regulari[sz]er|potential|sequence|family|matrix|matrice|(sub)?set|class
    |sample|draw|observation|example|point|trial|event|noise|error|normal|gaussian|quantity|quantitie|coefficient
    |differentiable|continuous|bounded|measurable|integrable|convex|concave|smooth|lipschitz|independent|i\.?i\.?d
    |(in|de|non-?de)creasing|(non-?)?(positive|negative)|deterministic|finite|discrete|(sub-?)gaussian|cent[er]+d
    |symmetric|(semi-?)?definite|closed|compact|proper|surely|a\.s|everywhere|too|also|random|[a-z]+-valued)s?\.?""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGMA = re.compile(r"\\sigma(_\w|_\{\w+\})?(?P<squared> ?\^\{?2\}?)?")
_DENIED = re.compile(
    r"\b(not|never|neither|or|almost|nearly|locally|approximately|conditional\w*|given"
    r"|log|weakly|quasi|pseudo|geodesically|piecewise|separately|asymptotically|eventually|shifted|scaled|truncated"
    r"|plus|minus|times|near|outside|first|at most|at least|on average|at the origin"
    r"|in (expectation|probability|distribution|the limit|an? neighbou?rhood)"
    r"|(?<=tive )with (\w+ )?probability(?! one))\b"
)


@dataclass(frozen=True)
class Description:
    subjects: tuple[Maths, ...]
    sorts: tuple[str, ...]
    properties: tuple[tuple[str, Tokens | str | None], ...]  # each with its parameter
    words: tuple[str, ...]  # those that were understood
    only_on: str  # a set, outside which the properties are not said to hold
    is_stated: bool  # it counts in a sentence that claims it, too


def descriptions_in(sentence: Sentence) -> Iterator[Description]:
    text = re.sub(F, lambda found: ";" if sentence.formula(found[0]).is_display else found[0], sentence.text)
    text = re.sub(rf"(?<={F})'?s (?=are|be)|(?<={F}),? (which|that) (?=is|are)", " ", text)
    text = text.replace("independent from", "independent of")
    text = re.sub(rf"( with (finite )?(mean|variance) {F}) (is|are)\b", r"\1 and", text)
    for pattern in (_AFTER, _BEFORE):
        position = 0
        while found := pattern.search(text, position):
            position = found.end("subjects")
            subjects = tuple(map(sentence.formula, re.findall(F, found["subjects"])))
            is_a_parameter = _PARAMETER.search(
                text[max(0, found.start("subjects") - 20) : found.start("subjects")]
            )
            if not is_a_parameter and not any(subject.fault for subject in subjects):
                is_stated = not _DEFINING.search(text) and (
                    pattern is _BEFORE or bool(_CONCLUDING.search(text[: found.start()]))
                )
                yield _described(sentence, subjects, found["words"], is_stated)


def _is_of_the_symbol(words: str, end: int) -> bool:
    phrase = _PHRASE.match(words, end)
    return not (phrase and phrase[0]) or bool(_OF_THE_SYMBOL.fullmatch(phrase[0].split()[-1]))


def _described(
    sentence: Sentence, subjects: tuple[Maths, ...], all_words: str, is_stated: bool
) -> Description:
    words, *rest = _OTHER_THING.split(
        _COLLECTION.sub("", all_words.replace(" at random", " random variable")),
        maxsplit=1,
    )
    cut, understood, sorts = rest[0] if rest else "", [], []
    properties: list[tuple[str, Tokens | str | None]] = []
    for pattern, sort in SORTS.items():
        if found := re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", words):
            sorts.append(sort)
            understood.append(found[0])
    if "event" in sorts and re.search(r"\b(indicat\w+|variables?|probability|number)\b", words):
        sorts.remove("event")
    for pattern, template in () if _DENIED.search(all_words) else PROPERTIES.items():
        own = words.partition(" with ")[0] if _OF_ITSELF.match(template) else words
        # The word at which they were cut still counts, as in "independent of" and "centred at".
        found = re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", own + cut * (own == words))
        if found and _is_of_the_symbol(own, found.end()):
            written = next(filter(None, found.groupdict().values()), None)
            parameter = sentence.formula(written).tokens if written and not written.isdigit() else written
            # Some authors call the variance proxy the parameter, and others its root.
            if "SIGMA" in found.groupdict() and isinstance(parameter, list | tuple):
                if not (sigma := _SIGMA.fullmatch(spelling(parameter))):
                    continue
                template = "subgaussian(S, P)" if sigma["squared"] else template
            properties.append((template, parameter))
            if template.startswith("subgaussian") and not re.search(r"\b(mean|expect|cent)", sentence.text):
                properties.append((_CENTRED, None))
            implied = (sort for sort, start in _IMPLIED_SORTS.items() if re.match(start, template))
            sorts += [sort for sort in implied if not {sort, "event"} & set(sorts)]
            understood.append(found[0])
    domain = (
        re.match(rf"(on|over)\b.*?({F})", "".join(part or "" for part in (rest[0], rest[-1])))
        if rest
        else None
    )
    only_on = spelling(sentence.formula(domain[2]).tokens).strip(" .,") if domain else ""
    signature = re.search(
        r"(?::|\\colon)\s*(.*?)\s*\\(to|(long)?rightarrow|mapsto)\b", spelling(subjects[0].tokens)
    )
    only_on = only_on or (signature[1] if signature else "")
    return Description(
        subjects,
        tuple(sorts),
        tuple(properties),
        tuple(understood),
        "" if re.match(r"\{*\\math(bb|bf|ds)\W*R\W*(\^[^+]*)?$", only_on) else only_on,
        is_stated,
    )
