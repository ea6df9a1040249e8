"""The mood of each formula of a sentence: whether its words suppose it, define by it, or claim it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal, cast

from derive.papers.tex.page import Maths
from derive.papers.text.structure import FIRST_FORMULA, REFERENCE, Sentence
from derive.papers.text.structure import FORMULA as F
from derive.papers.text.symbols import gives_a_value, spelling, states_a_relation, subjects_of

# `let` and `define` introduce a symbol, and `suppose` says more of one: these three last.
# `each` and `if` hold for their sentence. `since` is asserted without proof. `open` is not claimed outright.
Mood = Literal["let", "define", "suppose", "each", "if", "since", "claim", "open", "event"]
Cue = tuple[int, int, str]  # its start, its end and its kind
SUPPOSING: tuple[Mood, ...] = ("let", "define", "suppose", "each", "if")

_CUES: dict[str, str] = {
    "open": r"if and only if|iff|only if|(exactly|precisely|only) when"
    r"|equivalent\w*|suffic\w+|enough|want|wish|needs?|would|claim|goal"
    r"|(to|will|shall|must|now|first|next) (show|prove|verify|check)|solv\w+|requir\w+|ensur\w+|to guarantee"
    r"|whether|unless|there (exists?|is|are)|for some|in order|so that|until|hope|might|could",
    "event": "the events?|probability that|probability of",
    "define": r"defin(e|es|ed|ing)|denot\w+|put|call|called|introduc(e|ing)|shorthand|abbreviat\w+|writing",
    "let": r"let(?! us|'s)|letting|fix|fixing|consider|take|taking|choos(e|ing)|pick(ing)?|setting"
    rf"|(we (can |may |now |then )?|and |let us |^)set|((?<=, )|now |then |first |next )set(?= {F})",
    "suppose": rf"suppos(e|ing)|assum(e|ing)|throughout|^case( \w{{1,4}})?[ :.()]{{1,4}}(?={F})",
    "each": rf"for (all|any|every|each)|for(?= (an? |fixed |arbitrary )*{F})",
    "if": r"given(?! by)|if|when|whenever|provided|as long as|in (the )?case|plugging( in)?|substituting",
    "with": r"where|with|such that|s\.t\.|satisfying|here",
    "since": r"since|because|recall(ing)?|(note|notice|observe|noting|know) that|fact that|us(e|es|ed|ing)"
    rf"|as(?= {F})|due to|follows from",
    "claim": r"then|thus|hence|therefore|so|consequently|impl(y|ies|ying)|gives?|giving|yield\w*|follows"
    r"|becomes|shows?|holds?|means|leads?|one (has|gets|obtains|can)|to (get|obtain|see|find)"
    r"|we (\w+ )?(have|get|obtain|see|find|conclude|deduce|arrive|can|bound|compute)"
    rf"|by(?! definition| {F})",
}
_ANY_CUE = "|".join(f"(?P<{mood}_>{words})" for mood, words in _CUES.items())
_CUE = re.compile(rf"\b(?=[a-z])(?:{_ANY_CUE})(?![a-z])", re.IGNORECASE)
_QUANTIFIERS = (
    rf"(,? ?(for (all |any |every |each )?[\w ]{{0,20}}?{F}((,| and|, and) {F})*"
    r"|we have( that)?|it holds( that)?)){0,3}"
)
# A display is supposed only where words like these lead straight up to it.
_SUPPOSED_DISPLAY = re.compile(
    rf"\b(suppos(e|ing)|assum(e|ing)|if|when|whenever|provided|as long as)( (now|also|further|first|next))?"
    rf"( in addition)?( that)?{_QUANTIFIERS}[ ,:;]*$",
    re.IGNORECASE,
)
_CARRIED_ON = re.compile(
    r"\b(such that|satisf(y|ies|ying)|i\.e\.|that is|and)" + _QUANTIFIERS + r"[ ,:;]*$", re.I
)
_DEFINING_DISPLAY = re.compile(
    r"\b(let(ting)?|set(ting)?|take|taking|choos(e|ing)|pick|put|where|here|denot\w+|introduc\w+|consider"
    r"|defin(e|es|ed|ing)|(update|iteration|recursion|iterates|updates)( \w+)?)\b(?P<between>[^.]*)$",
    re.IGNORECASE,
)
# The words before the equation that defines a method.
_NAMED = re.compile(
    r"(?<!by )(?<!by the )(?<!from the )(?<!using the )"
    r"\b(updates?( rule| step| equations?)?|iterations?|iterates|recursion|step ?sizes?|learning rate)"
    r"( of( [\w-]+){1,4})?( (is|are)( given by| as follows)?| of the form)?[ :]*$"
    r"|\b(i\.e\.,?|descent|method) using the update( rule)? $",
    re.IGNORECASE,
)
_METHOD = re.compile(
    r"\b(algorithms?|methods?|descent|updates?|iterations?|policy|strategy|scheme|procedure|regulari[sz]er"
    r"|step in|plays?|chooses|picks|selects|predicts)\b",
    re.IGNORECASE,
)
# "After $k$ iterations," and "for this method," lead up to what the method achieves.
_SETTING_OUT = re.compile(r",\s*$|\b(after|for|with|under|in|at) (\S+ ){0,4}\W*$|\b(after|obey\w*)\b", re.I)
_DERIVED = re.compile(
    r"\b(written|rewrit\w+|express\w+|satisf\w+|reduces?|simplif\w+|achiev\w+|guarantee\w*|solution|closed"
    r"|regret|error|rate|bound\w*|cost|time is|complexity|variance|mean|converg\w+)\b",
    re.IGNORECASE,
)
# After an equation, these say that it is one case among several.
_ONLY_AT_TIMES = re.compile(
    r",? \(?(iff?|(exactly |precisely |only )?when(ever)?|only if|otherwise|else|unless|in (the )?case"
    r"|with (\w+ )?probability|w\.p|on the event|for (success|failure|heads|tails)|or|according)\b"
)
_STATING = re.compile(
    r"(\b(have|get|obtain|that|then|thus|hence|so|therefore|implies|gives|yields|gives us|by|consequently"
    r"|the (probability|variance|mean|expectation|value)"
    r"|but|now|compute|becomes|leads to|(can|upper)[ -]bound"
    r"|notice|note|moreover|furthermore|also|clearly|see|i\.e\.|satisf(y|ies))|,),? $",
    re.IGNORECASE,
)
# After these, an equation names its left side, or chooses a value for it.
_NAMING = re.compile(
    r"(\b(write|(choice|value|minimi[sz]er|optimum|minimum|maximum)\b[^.;]{0,40} (is|at)|choice( of)?"
    r"|(minimi[sz]ed|maximi[sz]ed|optimi[sz]ed|attained|achieved) (at|by|for|when)"
    r"|the (quantity|vector|matrix|function|point|estimator|(random )?variable|average|sum|mean)))"
    r",? $",
    re.IGNORECASE,
)
# And after these, it gives the value that the author goes on with.
_OPTIMISING = re.compile(
    r"\b(derivative|differentiating|(optimi|minimi|maximi)[sz]ing)\b[^.;]{0,80}"
    r"\b(gives|yields|leads to|results in|get|obtain|find|have)( us)?( that)?[ ,:]*$",
    re.IGNORECASE,
)
_TO_GET = re.compile(rf" (to (get|obtain|see|find)|in (\w+ )?\(?{REFERENCE})")
# In "(3) holds for $t = s$", the range belongs to the formula that is referred to.
_HOLDS_FOR = re.compile(r"\b(holds?|true|valid) (also )?(for|at|with)( all| any| every| each)? $")
_NEGATION = re.compile(
    r"\b(not|no|never|n?either|n?or|cannot|fails?|false|wrong|without(?! loss))\b|n't", re.I
)
# With one of these, a display may be true only at times, roughly, or for a value yet to be found.
_HEDGE = re.compile(
    rf"(?<!the )probability|probability(?! {F})|w\.h\.p|\bevent\b"
    r"|\bexists?\b|there (is|are)|for some|enough|sufficiently"
    r"|\b(large|small)\b|\bzero\b|\bnot\b|n't",
    re.IGNORECASE,
)
# With one of these, it may be meant to differ by one sign or constant from what is true.
_DOUBTING = re.compile(
    r"approximat|rough|heuristic|informal|asymptotic|up to|contradict|\bsolv|\bfalse\b|wrong|mistake"
    r"|incorrect|\bwould\b|\bthe equation\b|\bcondition\b|\bconstraint|\bmodulo\b|\bfield\b|\bignor"
    r"|\bneglect|\?|\bnot (true|hold|have|the case|follow|always)",
    re.IGNORECASE,
)
NEW_CASE = re.compile(
    r"^\W*(case\b|otherwise|conversely|(for|to prove) the (converse|other|second|reverse)"
    r"|if not\b|similarly,? (for|if|when)|(in|combining) (both|either|all|the two) cases?"
    r"|in the (other|second|remaining) (case|regime)|on the other hand,? (if|suppose|assume)"
    r"|(now|next|finally|instead),? (\w+ ){0,2}(suppose|assume|consider|if)"
    r"|(suppose|assume|consider|if) (now|next|instead|finally)|it remains|else\b)|contradict",
    re.IGNORECASE,
)
_FILLERS = frozenset(
    """
    a an the and that be is are it its we us our this these of in to on also now all any every each real
    reals number numbers following both moreover furthermore further finally first next clearly
    trivially similarly inequality identity bound always has have true proof theorem lemma obviously
    expanding rearranging text simplifying algebra square squares note
    """.split()
)


@dataclass(frozen=True)
class Wording:
    moods: tuple[Mood, ...]  # of the formulas, in order
    is_hedged: bool
    may_be_false: bool  # on purpose


def _cues(text: str) -> list[Cue]:
    return [(found.start(), found.end(), (found.lastgroup or "")[:-1]) for found in _CUE.finditer(text)]


def wording_of(sentence: Sentence) -> Wording:
    text, cues = sentence.text, _cues(sentence.text)
    moods: list[Mood] = []
    for found in re.finditer(F, text):
        maths = sentence.formula(found[0])
        mood, start = _governing([cue for cue in cues if cue[0] < found.start()], text)
        if maths.is_display:
            mood = _of_display(sentence, text[: found.start()], mood, start, moods)
        elif (
            mood not in ("if", "each") and _ONLY_AT_TIMES.match(text, found.end()) and _is_an_equation(maths)
        ):
            mood = "open"
        elif mood != "open" and _is_an_equation(maths) and _NAMED.search(text[: found.start()]):
            mood = "define" if mood in ("claim", "since", "each") else mood
        elif mood == "claim" and _gives_a_formula(maths) and _NAMING.search(text[: found.start()]):
            mood = "open" if _NEGATION.search(text[: found.start()]) else "let"
        elif mood == "claim" and _gives_a_formula(maths) and _OPTIMISING.search(text[: found.start()]):
            mood = "let" if _is_a_lone_letter(maths) else mood
        elif _HOLDS_FOR.search(text[: found.start()]) and not _has_a_display(sentence):
            mood = "open"
        elif mood != "claim" and _is_loose(sentence, found, mood, start, cues):
            mood = "claim" if mood == "since" else _after_a_quantifier(sentence, found, mood, cues)
        elif (
            mood == "let"
            and _gives_a_point(maths)
            and (text[:start].endswith("ing") or _TO_GET.match(text, found.end()))
        ):
            mood = "if"  # "Taking x = 1, we get"
        elif mood == "each" and text[:start].lower().endswith("for"):
            # "For x > 0" speaks of every x, but "for f" and "for x = 0" of one.
            ranges = states_a_relation(maths.tokens) and (
                "dots" in spelling(maths.tokens) or "=" not in spelling(maths.tokens)
            )
            mood = "each" if ranges else "if"
        moods.append(mood)
    doubted = bool(_DOUBTING.search(text))
    return Wording(tuple(moods), bool(_HEDGE.search(text) or doubted), doubted)


def _is_an_equation(maths: Maths) -> bool:
    return bool(subjects_of(maths.tokens)) and sum(token.text == "=" for token in maths.tokens) == 1


def _gives_a_formula(maths: Maths) -> bool:
    left, _, right = spelling(maths.tokens).partition("=")
    recurs = right.count(left.strip()) > right.count(left.strip() + "_")
    return _is_an_equation(maths) and not gives_a_value(maths.tokens) and not recurs


def _gives_a_point(maths: Maths) -> bool:
    """As `x = 0` and `n = T` do."""
    return gives_a_value(maths.tokens) or bool(
        re.fullmatch(r"\\?\w+ ?= ?[A-Za-z][ .,]*", spelling(maths.tokens))
    )


def _is_a_lone_letter(maths: Maths) -> bool:
    return bool(re.match(r"\\?[A-Za-z]+ ?(\^\{?(\*|\\star|\\ast)\}?)? ?=", spelling(maths.tokens)))


def _has_a_display(sentence: Sentence) -> bool:
    return any(maths.is_display for maths in sentence.formulas)


def _after_a_quantifier(sentence: Sentence, found: re.Match[str], mood: Mood, cues: list[Cue]) -> Mood:
    """In "For all $x$, A." and "Suppose that for all $x$, A." the last formula is what the sentence says."""
    text = sentence.text
    if mood != "each" or _NEGATION.search(text) or text[found.end() :].strip(" .\n"):
        return "open"
    lead = [cue for begin, _, cue in cues if begin < found.start() and cue != "each"]
    return cast(Mood, lead[-1]) if lead[-1:] == ["suppose"] else "claim" if set(lead) <= {"claim"} else "open"


def _governing(cues: list[Cue], text: str) -> tuple[Mood, int]:
    """The mood that the last cue sets, and where that cue ends."""
    mood, end = "claim", 0
    for start, stop, cue in cues:
        words = text[start:stop].lower()
        if cue == "with" and words in ("where", "here"):
            mood = mood if mood in ("let", "suppose", "each", "if") else "define"
        elif cue == "with" and mood in ("claim", "since"):
            mood = "if" if words == "with" else "open"
        elif cue == "with":
            mood = "if" if mood == "each" and words == "with" else mood
        elif words in ("by", "as") and mood == "define":
            pass
        elif words.startswith("to ") and cue == "open" and mood == "since":
            mood = "claim"  # "We use this to show"
        elif not (mood == "open" and (cue == "each" or words in ("by", "holds", "we have"))):
            mood = cue
        end = stop
    return cast(Mood, mood), end


def _is_loose(sentence: Sentence, found: re.Match[str], mood: Mood, start: int, cues: list[Cue]) -> bool:
    """Whether the cue may no longer govern an inline formula, or is denied."""
    text = sentence.text
    following = next((cue for cue in cues if cue[0] > found.start()), None)
    clause = text[start : following[0] if following else len(text)]
    if _NEGATION.search(clause) or _NEGATION.search(text[max(0, start - 25) : start]):
        return True
    between = text[start : found.start()]
    if re.search(r"[,;:]", between) and states_a_relation(sentence.formula(found[0]).tokens):
        # In "If A, B." the second formula is the conclusion. In "If A, B, then C." it is not.
        concludes_later = any(cue == "claim" for begin, _, cue in cues if begin > found.start()) or any(
            sentence.formula(later).is_display for later in re.findall(F, text[found.end() :])
        )
        is_a_list = re.search(
            r"\b(let|define|suppose|assume|where|here|set|fix)\b", text[:start], re.IGNORECASE
        )
        return not (concludes_later or (is_a_list and mood in ("let", "define", "suppose")))
    return False


def _of_display(sentence: Sentence, before: str, mood: Mood, start: int, earlier: list[Mood]) -> Mood:
    is_named = _NAMED.search(before) and not re.search(r"\bafter\b", before[-40:], re.IGNORECASE)
    if is_named and (mood != "since" or "recall" in before.lower()):
        return "define"
    if mood in ("open", "event"):
        return mood if mood == "open" or not re.search(rf"\b(is|of)\b|{F}.*{F}", before[start:]) else "open"
    if (found := _SUPPOSED_DISPLAY.search(before)) and not before[: found.start()].endswith("only "):
        return "suppose" if found[1].lower().startswith(("sup", "ass")) else "if"
    if (found := _CARRIED_ON.search(before)) and (carried := _carried_on(sentence, found, earlier)):
        return carried
    if (found := _last(_DEFINING_DISPLAY, before)) and (mood != "claim" or not found["between"].strip(" :")):
        between = found["between"]
        states = found[1].lower().startswith(("defin", "denot", "introduc", "consider", "let"))
        if not between.strip(" :,") or (
            states and mood in ("define", "let", "each", "if") and _names_only(between)
        ):
            return "define"
    return "define" if _describes_a_method(sentence, before) else "claim"


def _describes_a_method(sentence: Sentence, before: str) -> bool:
    """ "The algorithm is given by" deduces nothing, as "Thus the update becomes" does."""
    words = re.sub(r"\b(given by|as follows)\W*$", "", before)
    if _SETTING_OUT.search(words):
        return False
    if sentence.region.home.kind == "proof" or _DERIVED.search(words) or not _METHOD.search(words):
        return False
    return not any(cue in ("claim", "since", "open") for _, _, cue in _cues(words))


def _carried_on(sentence: Sentence, found: re.Match[str], earlier: list[Mood]) -> Mood | None:
    """The mood of a display after "such that", "satisfies", "that is" or "and", if it goes on supposing."""
    before, word = sentence.text[: found.start()], found[1].lower()
    cues = _cues(before)
    lead, start = _governing(cues, before)
    last = re.search(rf"({F})[ ,:;]*$", before)
    if word == "and":
        return earlier[-1] if last and earlier[-1] in ("let", "define", "suppose") else None
    if word in ("i.e.", "that is") and last and states_a_relation(sentence.formula(last[1]).tokens):
        return None  # one formula is said to follow from another
    if word == "satisfies" and "," in before[start:] or re.match(r"\w+ing\b", before):
        return None
    if lead in ("let", "suppose") or (lead == "define" and word != "satisfies"):
        return "suppose"
    return "if" if word == "satisfies" and cues and before[cues[-1][0] : start].lower() == "if" else None


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    found, later = None, pattern.search(text)
    while later:
        found, later = later, pattern.search(text, later.end(1))
    return found


def _names_only(between: str) -> bool:
    """ "Define the risk of F as", and not "Defining F, we are left with"."""
    without_quantifiers = re.sub(rf",? ?for (all |any |every |each )?{F},?", "", between)
    return "," not in without_quantifiers.rstrip(", ") and len(between) < 120


def is_stated_outright(sentence: Sentence, place: int) -> bool:
    """Whether the inline formula at this place is a whole clause, and no point or case."""
    before = sentence.text.partition(chr(FIRST_FORMULA + place))[0]
    if gives_a_value(sentence.formulas[place].tokens):
        return False
    if carried := re.search(rf"({F}),? and $", before):
        earlier = sentence.formula(carried[1])
        is_a_clause = not earlier.is_display and states_a_relation(earlier.tokens)
        return is_a_clause and is_stated_outright(sentence, sentence.formulas.index(earlier))
    return bool(_STATING.search(before[-20:]))


def unread_words(text: str) -> list[str]:
    """The words that may say something of the formulas which no cue accounts for."""
    rest = _CUE.sub(lambda cue: cue[0] if cue.lastgroup in ("open_", "event_") else " ", text)
    return [word for word in re.findall(rf"[^\W\d_]+|{REFERENCE}", rest.lower()) if word not in _FILLERS]
