"""Names, with their fonts, accents, primes and subscripts."""

from __future__ import annotations

from dataclasses import replace

from derive.language.formulas import Binary, Call, Formula, Index, Name, Prime, Range
from derive.language.latex.grammar.reader import Reader
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming.undeclared import read_undeclared
from derive.language.latex.naming.unknowns import text_of
from derive.language.latex.sorts.symbols import SOFT_FONTS, Look, Symbol
from derive.language.latex.tokens import Token, Tokens, enclosed, span_of, spelled, split, unbraced
from derive.language.latex.typography.vocabulary import (
    ACCENTS,
    EXTREMA,
    FUNCTIONS,
    GREEK,
    SET_FONTS,
    VECTOR_FONTS,
)
from derive.source import InputError, Span

PREFIXES = {r"\nabla": "grad", r"\partial": "partial"}

_ALIASES = {"epsilon": "eps", "ell": "l"}
_MARKS = {"'": "prime", "*": "star", "+": "plus", "-": "minus", r"\dagger": "dagger", r"\circ": "circ"}
_MARKS |= {r"\bot": "perp", r"\sharp": "sharp", r"\dag": "dagger"}
_ACRONYMS = frozenset("OPT MSE RMSE ALG ERM RSS TSS SSE SSR SST SNR LHS RHS AUC TPR FPR FDR MLE".split())
_SHORT_OPERATORS = frozenset("CNN RNN MLP KL TV VC tr Tr sgn sd ReLU cdf pdf".split())
_TYPED_OPERATORS = FUNCTIONS | EXTREMA | {"lim", "Pr", "Var", "Cov", "sqrt", "abs", "argmin", "argmax"}


def join_letters(reader: Reader) -> None:
    """Makes one word of the letters that come next, if they spell a known one, such as `Var`."""
    count = 0
    while (
        (token := reader.peek(count)).kind == "letter" and len(token.text) == 1 and not (count and token.gap)
    ):
        count += 1
    before = reader.tokens[reader.position - 1] if reader.position else reader.end
    if count < 2 or (before.kind == "letter" and len(before.text) == 1 and not reader.peek().gap):
        return
    letters = reader.tokens[reader.position : reader.position + count]
    word, span, scope = spelled(letters), span_of(letters), reader.scope
    separate = all(scope.knows(letter) for letter in word)
    if scope.knows(word) and separate:
        raise ambiguous(
            f"the name `{word}`", "a product", span, rf"write `\mathrm{{{word}}}`, or use `\cdot`"
        )
    if scope.knows(word) or (word in _TYPED_OPERATORS and not separate):
        joined = Token(word, span, "word", "roman", letters[0].gap)
        reader.splice(reader.position, reader.position + count, [joined])
    elif word in GREEK and count > 2 and not separate:
        raise ambiguous(f"`\\{word}`", "a product of letters", span, "add the backslash")
    elif scope.names and _is_typed_word(word, reader.peek(count)) and not any(map(scope.knows, word)):
        reader.doubt(f"`{word}` is taken for one name, not a product")
        reader.splice(
            reader.position, reader.position + count, [Token(word, span, "word", "roman", letters[0].gap)]
        )


def _is_typed_word(word: str, following: Token) -> bool:
    """`Regret`, `loss`, `OPT` and `KL(`, as against `nxy` and `ABC`."""
    if word in _ACRONYMS or (word in _SHORT_OPERATORS and following.symbol in ("(", "_")):
        return True
    vowels = sum(letter in "aeiou" for letter in word.lower())
    return (
        word[1:].islower()
        and vowels > 0
        and len(word) > (2 if following.symbol == "(" and "x" not in word else 3)
    )


def read_plain_name(reader: Reader) -> str:
    """The name of a variable that is being bound."""
    start, names = reader.peek(), reader.scope.names
    look = _stem(reader)
    if not reader.scope.is_function(Name(look.stem)):
        look = look._replace(marks=look.marks + _marks(reader))
    if reader.at("_") and reader.peek(1).kind == "digit":
        look = look._replace(label=spelled(reader.script()))
    if names is None or (_declared(reader, look) and not _is_of_a_family(reader, look)):
        return _resolve(reader, look, start)
    names.record("written", Symbol(look))
    names.record("variable", Symbol(look))
    return names.plain(look)


def read_name(reader: Reader) -> Formula:
    """A name, a member of a family, or the derivative of a function."""
    start, scope = reader.peek(), reader.scope
    look = _stem(reader)
    marks = _marks(reader)
    _put_subscript_first(reader)
    subscript = reader.script() if reader.at("_") else None
    marks += _marks(reader)
    marked = look._replace(marks=look.marks + marks)
    primes = 0
    if (
        set(marks) == {"prime"}
        and not _declared(reader, marked)
        and scope.is_function(Name(_declared(reader, look)))
    ):
        primes, marked = len(marks), look
    if subscript is not None:
        formula = _with_last_index(reader, _subscripted(reader, marked, subscript, start))
    elif _stands_beside_its_family(reader, marked, start):
        if not scope.bound_as(marked):
            reader.excuse(f"`{marked.identifier}` may stand for its whole family")
        formula = read_undeclared(reader, marked, None, start)
    elif scope.names is None or _declared(reader, marked):
        formula = _superscript_index(reader, Name(_resolve(reader, marked, start)))
    elif _is_constant(reader, marked):
        formula = Name(marked.stem)
    else:
        formula = read_undeclared(reader, marked, None, start)
    for _ in range(primes):
        formula = Prime(reader.placed(formula, start))
    return reader.placed(formula, start)


def _is_of_a_family(reader: Reader, look: Look) -> bool:
    """In a document, a comment that declares `x[1..n]` leaves the plain `x` free."""
    declaration = reader.scope.declaration(Name(_declared(reader, look)))
    return reader.lenient and not look.font and bool(declaration and declaration.ranges)


def _stands_beside_its_family(reader: Reader, look: Look, start: Token) -> bool:
    """As in `f(x) - f(x_t)` and `X = \\sum_i X_i`. An argument or a subscript may be the family."""
    if not _is_of_a_family(reader, look) or _upper_index(reader, Name(_declared(reader, look))):
        return False
    place = next((place for place, token in enumerate(reader.whole) if token is start), 0)
    head, before = [Token(""), Token(""), *reader.whole[:place]][-2:]
    if reader.scope.bound_as(look) or head.text in ("E", "Var"):
        return before.symbol != "_"
    if "_" in (head.symbol, before.symbol) or before.symbol == r"\mid":
        return False
    is_passed = before.symbol in ("(", ",", "|") and (reader.at(")", ",", "]") or reader.peek() is reader.end)
    return not is_passed or (
        reader.scope.shape(Name(_declared(reader, look))) == "vector" and head.kind != "word"
    )


def _with_last_index(reader: Reader, member: Formula) -> Formula:
    """`w_t(i)` and `w_i^{(t)}` have two indices, or an index and a coordinate."""
    declaration = reader.scope.declaration(member)
    if not (reader.lenient and declaration and isinstance(member, Index)) or declaration.kind.arguments:
        return member
    missing, start = len(declaration.ranges) - len(member.indices), reader.position
    is_a_vector = reader.scope.shape(member) == "vector"
    if missing == -1 and is_a_vector:
        return Index(replace(member, indices=member.indices[:-1]), member.indices[-1:])
    if missing == 1 and reader.at("(", "^"):
        is_raised = reader.at("^")
        tokens = reader.script() if is_raised else reader.bracketed()
        if is_raised and spelled(tokens) == "2":
            raise ambiguous("an index", "a square", span_of(tokens), "write both indices below")
        index = reader.value(tokens[1:-1] if enclosed(tokens) == "()" else tokens)
        return replace(member, indices=(*member.indices, index))
    if missing == 0 and is_a_vector and reader.at("(") and reader.peek(2).symbol == ")":
        if reader.scope.is_integer(index := reader.value(reader.bracketed())):
            return Index(member, (index,))
    reader.position = start
    return member


def _is_constant(reader: Reader, look: Look) -> bool:
    """`e` and `\\pi` are the two numbers, unless the text uses them as variables."""
    if look not in (Look("e"), Look("pi")) or reader.scope.names is None or reader.scope.bound_as(look):
        return False
    if reader.at("(") and (
        reader.peek(2).symbol in (")", ",", "|", r"\mid", "_") or reader.peek(1).kind == "word"
    ):
        return False
    if reader.at("(") and reader.scope.names.sorts.has("called", Symbol(look)):
        return False
    if not reader.scope.names.sorts.has("variable", Symbol(look)):
        return True
    if look.stem == "e" and reader.at("^") and reader.peek(1).text not in ("2", "T", r"\top"):
        reader.assume("`e` under a power is Euler's number", reader.peek().span)
        return True
    return False


def read_indices(reader: Reader, tokens: Tokens) -> tuple[Formula, ...]:
    """`i, j`, or the range `1:i`."""
    ends = split(tokens, {":"})
    if len(ends) == 2:
        return (Range(reader.value(ends[0]), reader.value(ends[1]), span=span_of(tokens)),)
    return reader.values(tokens)


def _prefix(reader: Reader) -> tuple[list[str], str]:
    """`\\nabla^2_w` before a name, and the `\\Delta` of `\\Delta x` and the `d` of `dx`, unless factors."""
    token, names = reader.peek(), reader.scope.names
    if token.symbol in PREFIXES and names:
        reader.take()
        below, above = reader.scripts()
        if above is not None and (token.symbol, spelled(above)) != (r"\nabla", "2"):
            raise InputError("cannot read this derivative", span_of(above))
        if any(reader.scope.bound_as(Look(t.text, t.font)) and t.text in "ijkl" for t in below or ()):
            raise InputError("cannot read a derivative whose index varies", token.span)
        return ["hess" if above else PREFIXES[token.symbol]], text_of(below or ())
    following = reader.peek(1)
    if token.kind == "letter" and token.text in ("Delta", "d") and following.kind in ("letter", "word"):
        unused = not reader.scope.knows(token.text) and following.font != "roman" and following.gap != "thin"
        differential = token.text == "Delta" or (following.text in "xtXWBF" and not following.gap)
        if names and unused and differential and not names.sorts.has("written", Symbol(Look(token.text))):
            return [reader.take().text], ""
    return [], ""


def _stem(reader: Reader) -> Look:
    marks, label = _prefix(reader)
    accents: list[str] = []
    while reader.peek().symbol in ACCENTS or (marks and reader.at("{")):
        accent = reader.peek() if reader.at("{") else reader.take()
        start = reader.position
        body = unbraced(reader.argument())
        name_length = next((i for i, token in enumerate(body) if token.symbol in ("_", "^", "'")), len(body))
        if len(accents) > 1 or (name_length != 1 and not (body and body[0].symbol in ACCENTS)):
            raise InputError(f"`{accent.text}` can stand only on a name", reader.since(accent))
        if any(token.symbol == "^" for token in body) and accent.symbol in (r"\bar", r"\dot"):
            raise InputError("cannot read a bar or a dot over a power", reader.since(accent))
        reader.splice(start, reader.position, body)
        accents[:0] = [accent.text[1:]] * (accent.symbol in ACCENTS)
    token = reader.peek()
    if token.kind not in ("letter", "word") or not token.text.isidentifier():
        raise reader.unexpected("a name")
    reader.take()
    font = "" if token.font == "roman" and len(token.text) > 1 else token.font
    if reader.scope.names:
        reader.scope.names.record("spelled", Symbol(Look(token.text, font)))
    return Look(token.text, font, (*marks, *accents), label)


def _marks(reader: Reader) -> tuple[str, ...]:
    """Primes, stars and words above a name."""
    marks: list[str] = []
    while reader.at("'", "^"):
        start = reader.position
        tokens = unbraced(reader.script()) if reader.at("^") else [reader.take()]
        if (
            len(tokens) == 1
            and tokens[0].kind == "word"
            and len(tokens[0].text) > 1
            and tokens[0].font == "roman"
            and not reader.scope.knows(tokens[0].text)
        ):
            marks.append(tokens[0].text)
        elif tokens and all(token.symbol in _MARKS for token in tokens):
            marks += [_MARKS[token.text] for token in tokens]
        elif tokens and tokens[0].symbol in ("*", "'") and len(tokens) > 1:  # `x^{*2}`
            reader.splice(start, reader.position, [Token("^"), Token("{"), *tokens[1:], Token("}")])
            marks.append(_MARKS[tokens[0].text])
        else:
            reader.position = start
            break
    return tuple(marks)


def _put_subscript_first(reader: Reader) -> None:
    """`\\sigma^2_i` is `\\sigma_i^2`."""
    if reader.at("^"):
        start = reader.position
        reader.script()
        middle = reader.position
        if reader.at("_"):
            reader.script()
        end = reader.position
        reader.splice(start, end, [*reader.tokens[middle:end], *reader.tokens[start:middle]])


def _superscript_index(reader: Reader, name: Formula) -> Formula:
    if tokens := _upper_index(reader, name):
        reader.script()
        return Index(name, reader.values(tokens))
    return name


def _upper_index(reader: Reader, name: Formula) -> Tokens:
    """`x^{(t)}` is a member of the family `x`, and so is `x^t` of a family of vectors."""
    if not (isinstance(name, Name) and reader.at("^") and reader.scope.is_family(name.name)):
        return ()
    start, tokens = reader.position, reader.script()
    reader.position = start
    if enclosed(tokens) == "()":
        return tokens[1:-1]
    is_an_iterate = reader.lenient and reader.scope.shape(name) == "vector"
    return tokens if is_an_iterate and spelled(unbraced(tokens)) not in (r"\top", "T", "2") else ()


def _spellings(stem: str, words: tuple[str, ...]) -> list[str]:
    bases = dict.fromkeys([stem, _ALIASES.get(stem, stem)])
    joined = "".join(words)
    return [
        name
        for base in bases
        for name in (base + joined, "_".join([base, *words]), joined + base, "_".join([*words, base]))
    ]


def _candidates(reader: Reader, look: Look, suffixes: tuple[str, ...] = ("",)) -> list[str]:
    """The names that a decorated letter may stand for. A font is dropped only if it fits the kind."""
    scope, names = reader.scope, reader.scope.names
    suffixes = tuple("_" + look.label for _ in suffixes) if look.label else suffixes

    def named(stem: str, words: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(name + suffix for name in _spellings(stem, words) for suffix in suffixes))

    def is_spelled(stem: str) -> bool:
        return names is not None and names.sorts.has("spelled", Symbol(Look(stem)))

    bare = named(look.stem, look.marks)
    if look.stem == "ell" and is_spelled("l"):
        bare = [name for name in bare if "ell" in name]
    if not look.font:
        return bare + ["P_"] * (bare == ["P"] and scope.is_function(Name("P_")))
    own = (
        named("var" + look.stem, look.marks)
        if look.font == "var"
        else named(look.stem, (look.font, *look.marks))
    )
    if look.font in SOFT_FONTS:
        return own if is_spelled(look.stem) else [*filter(scope.knows, own), *bare]
    whole_family = [name for name in bare if scope.is_family(name) and scope.shape(Name(name)) == "number"]
    fitting = [name for name in bare if scope.knows(name) and _font_fits(reader, look.font, name)]
    return own + [name for name in fitting if name in whole_family or not is_spelled(look.stem)]


def _font_fits(reader: Reader, font: str, name: str) -> bool:
    shape = reader.scope.shape(Name(name))
    declaration = reader.scope.declaration(Name(name))
    if font in SET_FONTS:
        return shape in ("set", "law") or (
            declaration is not None and declaration.kind.of == Name("filtration")
        )
    return font.split()[0] in VECTOR_FONTS and (shape in ("vector", "matrix") or reader.scope.is_family(name))


def _declared(reader: Reader, look: Look, suffixes: tuple[str, ...] = ("",)) -> str:
    """Where nothing is inferred, a bound variable counts as declared."""
    scope = reader.scope
    known = scope.knows if scope.names is None else scope.declared.__contains__
    return (
        next(filter(known, _candidates(reader, look, suffixes)), "")
        if scope.declared or not scope.names
        else ""
    )


def _resolve(reader: Reader, look: Look, start: Token, suffix: str = "") -> str:
    """Two things that look different on paper are never read as one name."""
    name = _declared(reader, look, (suffix,)) or _candidates(reader, look, (suffix,))[0]
    spelling = " ".join(filter(None, [look.font, *look.marks, look.stem]))
    declaration = reader.scope.declaration(Name(name))
    if reader.scope.names is None:
        earlier = reader.spellings.setdefault(
            (name, declaration.span if declaration else id(reader)), spelling
        )
        if earlier != spelling:
            raise InputError(
                f"`{spelling}` and `{earlier}` would both be read as `{name}`",
                reader.since(start),
                "declare a name for each, such as `x` and `xbold`, `F` and `Fcal`, or `phi` and `varphi`",
            )
    return name


def _subscripted(reader: Reader, look: Look, subscript: Tokens, start: Token) -> Formula:
    scope = reader.scope
    label = spelled(subscript).replace("*", "star").replace(r"\infty", "oo")
    letters = [token.text for token in subscript if token.kind == "letter"]
    whole = "" if look.label else _declared(reader, look, ("_" + label, label))
    if not whole or any(scope.binder(letter) for letter in letters):
        # `lambda_[1..n]` declares a family beside the number `lambda`.
        suffix = "_" if scope.is_family(_declared(reader, look, ("_",))) else ""
        base = _declared(reader, look, (suffix,)) or scope.bound_as(look)
        clause = scope.binder(base)
        tuples = clause is not None and (scope.names is None or isinstance(clause.domain, Binary))
        if (
            base
            and not scope.is_family(base)
            and scope.shape(Name(base)) == "matrix"
            and base in scope.declared
        ):
            entries = split(subscript, {","}) if len(subscript) != 2 else [subscript[:1], subscript[1:]]
            if len(entries) == 2:
                return Index(Name(base, span=start.span), tuple(map(reader.value, entries)))
        if scope.is_family(base) or tuples or scope.is_function(Name(base)):
            name = base if clause else _resolve(reader, look, start, suffix)
            return _member(reader, Name(name, span=start.span), subscript)
        if scope.names:
            return read_undeclared(reader, look, subscript, start)
    name = whole or _candidates(reader, look, ("_" + label,))[0]
    if not name.isidentifier():
        raise not_a_family(look.identifier, reader.since(start))
    reader.labels += [(letter, Name(name, span=reader.since(start))) for letter in letters]
    return Name(name, span=reader.since(start))


def _member(reader: Reader, name: Name, subscript: Tokens) -> Formula:
    declaration = reader.scope.declaration(name)
    if declaration and len(declaration.ranges) == len(subscript) > 1:
        return Index(name, tuple(reader.value([token]) for token in subscript))  # `a_{ij}`
    if len(subscript) > 1 and all(token.kind == "letter" for token in subscript):
        advice = r"declare a family with that many indices, or write `\cdot`"
        raise ambiguous("these letters are several indices", "they are a product", span_of(subscript), advice)
    if enclosed(subscript) == "()":
        raise ambiguous("an index", "an order statistic", span_of(subscript), "drop the brackets")
    if declaration and declaration.kind.arguments and not declaration.ranges:
        arguments = reader.values(subscript)
        if len(arguments) < len(declaration.kind.arguments) and reader.at("("):
            arguments += reader.values(reader.bracketed())  # `\ell_f(z)`
        return Call(name, arguments)
    return Index(name, read_indices(reader, subscript))


def not_a_family(name: str, span: Span) -> InputError:
    message = f"`{name}` has an index, but is not declared as a family"
    return InputError(message, span, f"declare it, as in `{name}[1..n]: real`")
