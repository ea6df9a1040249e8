"""The statement of a result: its setting, the definitions that it needs, and its claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby

from derive.render.document import Inline, Item, Items, Reference, Step
from derive.render.english import English, conjuncts, inline, is_wordy, punctuated, series
from derive.render.layout import Flow
from derive.render.scopes import is_random
from derive.syntax.formulas import Formula
from derive.syntax.printing.boxes import Box, Phrase, atoms, height, row
from derive.syntax.printing.lines import width
from derive.syntax.proofs import Declaration, Define, Draw, Given, Let, Notation, Setting

SHORT_FORMULA = 13.0  # in em; a longer one is displayed or listed


@dataclass(frozen=True)
class Surroundings:
    """What the setting so far has brought in. A part starts from that of its exercise."""

    english: English
    anchor: str
    setting: tuple[Setting, ...] = ()
    recalled: tuple[Define, ...] = ()  # definitions from outside the exercise that it has stated
    random: frozenset[str] = frozenset()
    facts: dict[str, Inline] = field(default_factory=dict)
    hypothesis_numbers: Iterator[int] = field(default_factory=lambda: count(1))


def write_setting(setting: Sequence[Setting], around: Surroundings, flow: Flow) -> Surroundings:
    shown = [item for item in setting if not isinstance(item, Notation)]
    for _, run in groupby(shown, lambda item: Let if isinstance(item, Draw) else type(item)):
        group = list(run)
        if givens := [item for item in group if isinstance(item, Given)]:
            around = _assume(givens, around, flow)
        elif defines := [item for item in group if isinstance(item, Define)]:
            write_definitions("Define", defines, around.english, flow)
            for define in defines:
                around = _with_name(around, define.name, is_random(define, around.random))
        else:
            declared = [member for item in group for member in _declared(item)]
            flow.say(around.english.introduction(declared))
            for member in declared:
                random = isinstance(member, Draw) or member.kind.word in ("random", "event")
                around = _with_name(around, member.name, random)
    return replace(around, setting=(*around.setting, *setting))


def _declared(item: Setting) -> Sequence[Declaration | Draw]:
    return item.declarations if isinstance(item, Let) else [item] if isinstance(item, Draw) else []


def _with_name(around: Surroundings, name: str, random: bool) -> Surroundings:
    return replace(around, random=around.random | {name} if random else around.random - {name})


def _is_short(box: Box) -> bool:
    return width(box) <= SHORT_FORMULA


def _assume(givens: Sequence[Given], around: Surroundings, flow: Flow) -> Surroundings:
    """Short hypotheses without a name go in the sentence. The others are listed, with a tag to cite."""
    english, facts = around.english, dict(around.facts)
    sentence: list[Inline] = []
    items: list[Item] = []
    for given in givens:
        parts = [english.fact(part, english.text, around.random) for part in conjuncts(given.formula)]
        simple = all(_is_short(part) and not isinstance(next(atoms(part)), Phrase) for part in parts)
        if given.name is None and (simple or len(givens) == len(parts) == 1):
            sentence += map(inline, parts)
            continue
        tag = f"(H{next(around.hypothesis_numbers)})"
        anchor = f"{around.anchor}-{tag.strip('()')}"
        wordless = not any(isinstance(atom, Phrase) for part in parts for atom in atoms(part))
        separator = " and " if wordless else "; and "
        items.append(
            Item(tuple(run for part in parts for run in (separator, *inline(part)))[1:], tag, anchor)
        )
        if given.name:
            facts[given.name] = (Reference(tag, anchor),)
    if not items:
        flow.say(("Assume that ", *series(sentence), "."))
    else:
        flow.say(("Assume that ", *series(sentence), ", and that") if sentence else ("Assume that",))
        ends = [";"] * (len(items) - 1) + ["."]
        ended = (replace(item, content=(*item.content, end)) for item, end in zip(items, ends, strict=True))
        flow.blocks.append(Items(tuple(ended)))
    return replace(around, facts=facts)


def write_definitions(opening: str, defines: Sequence[Define], english: English, flow: Flow) -> None:
    small = [english.definition(define, english.text) for define in defines]
    if all(map(_is_short, small)):
        flow.say((f"{opening} ", *series(list(map(inline, small))), "."))
    else:
        flow.say((opening,))
        _show_all([english.definition(define, english.display) for define in defines], flow)


def write_claim(opening: str, parts: Sequence[Formula], around: Surroundings, flow: Flow) -> None:
    english = around.english
    small = [english.fact(part, english.text, around.random) for part in parts]
    large = [english.fact(part, english.display, around.random) for part in parts]
    is_slight = sum(map(width, small)) <= SHORT_FORMULA and max(map(height, large)) <= 1
    if is_slight or (len(parts) == 1 and is_wordy(small[0])):
        flow.say((f"{opening} ", *series(list(map(inline, small))), "."))
    else:
        flow.say((opening,))
        _show_all(large, flow)


def _show_all(boxes: Sequence[Box], flow: Flow) -> None:
    ended = [punctuated(box, ",") for box in boxes[:-1]] + [punctuated(boxes[-1], ".")]
    if len(ended) > 1:
        ended[-2] = row(ended[-2], Phrase(" and"))
    flow.show([(box, Step(())) for box in ended], centred=True)
