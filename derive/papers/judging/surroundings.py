"""What the text around a link offers it. Beside its own stretch, a link's answer depends on nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.papers.tex.page import Maths
from derive.papers.text.comments import Comments
from derive.papers.text.facts import Fact
from derive.papers.text.reach import Reach
from derive.papers.text.structure import Sentence
from derive.papers.text.symbols import letters_of
from derive.papers.text.wording import Mood
from derive.source import Span

MAX_FACTS_READ = 40
MAX_LEMMAS = 8
_RECENT = 6  # sentences


@dataclass(frozen=True, eq=False)
class Surroundings:
    sentence: Sentence
    comments: Comments
    mood: Mood
    is_hedged: bool
    may_be_false: bool
    is_plain: bool  # all the words of its sentence are accounted for
    unclear_at: Span | None  # an earlier sentence on its letters that was not wholly read
    may_rest_on_a_chapter: bool
    cited: tuple[Fact, ...]
    near: tuple[Fact, ...]  # that reach it and bear on its letters, the nearest first
    recent: tuple[Fact, ...]  # what the last few sentences claim, among these
    beyond: Fact | None  # one more of these, which is not read
    lemmas: tuple[Fact, ...]  # of other theorems
    standing: tuple[Fact, ...]  # adjectives and definitions that do not reach it
    reaching: tuple[Fact, ...]  # of what those were claimed under, what still holds
    conventions: tuple[str, ...]  # the usual meanings of its notation that the text has changed


def surroundings_of(
    maths: Maths,
    labels: Sequence[str],
    sentence: Sentence,
    reach: Reach,
    comments: Comments,
    is_a_chapter: bool,
) -> Surroundings:
    letters, wording = letters_of(maths.tokens), reach.wordings[sentence]
    facts = [
        fact
        for fact in reach.facts_at(sentence, maths)
        if not fact.comments or fact.comments.still_hold_in(comments, fact.letters)
    ]
    cited = list(reach.cited([*labels, *sentence.references], sentence))
    defining = [fact for fact in facts if fact.mood in ("define", "let") and fact.letters & letters]
    wider = letters.union(*(fact.letters for fact in defining[:4]))
    lines = [fact for fact in (*cited, *facts) if fact.kind == "display" and fact.letters & letters]
    behind = {other for fact in lines[:2] for other in fact.supposing}  # on the symbols that they bring in
    near = [
        fact
        for fact in dict.fromkeys([*cited, *facts])
        if (fact.tokens or fact.template) and (fact.letters & wider or fact in cited or fact in behind)
    ]
    past = reach.elsewhere(wider, sentence, near)
    lemmas = [fact for fact in past if fact.kind == "display" and fact.letters & letters][:MAX_LEMMAS]
    standing = sorted((fact for fact in past if fact.kind != "display"), key=lambda fact: not fact.template)
    supposed = {other for fact in (*near[:MAX_FACTS_READ], *lemmas) for other in fact.supposing}
    introduced = frozenset().union(*(fact.letters for fact in facts if fact.introduces))
    in_words = (fact.sentence for fact in facts if fact.is_vague and not fact.letters)
    unclear = reach.unclear_about(letters, sentence) or next(in_words, None)
    # Those of its own sentence change when that ends.
    copies = {fact: replace(fact) for fact in reach.own[sentence]}
    cited, near = ([copies.get(fact, fact) for fact in each] for each in (cited, near))
    return Surroundings(
        sentence,
        comments,
        mood=wording.moods[sentence.formulas.index(maths)],
        is_hedged=wording.is_hedged,
        may_be_false=wording.may_be_false,
        is_plain=reach.sayings.is_plain(sentence),
        unclear_at=unclear.span if unclear else None,
        may_rest_on_a_chapter=is_a_chapter and not letters <= introduced,
        cited=tuple(cited),
        near=tuple(near[:MAX_FACTS_READ]),
        recent=tuple(fact for fact in near if reach.position - fact.position <= _RECENT and fact.is_claimed),
        beyond=next(iter(near[MAX_FACTS_READ:]), None),
        lemmas=tuple(lemmas),
        standing=tuple(standing[:MAX_FACTS_READ]),
        reaching=tuple(fact for fact in facts if fact in supposed),
        conventions=reach.conventions_at(maths, sentence),
    )
