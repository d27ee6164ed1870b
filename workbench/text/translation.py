"""Spells a Python pattern out so that other regex engines read it as `re` does.

Rust's engine (in polars) is fast and the `regex` package can be stopped, but each has its own idea of `\\w`, `\\b`, `$`
and letter case. The translation leaves them nothing to interpret: it has no flags and no shorthand classes.
"""

import re
from functools import cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from workbench.text.character_classes import escape_code_point, translate_shorthand

_ANY = r"[\x00-\U0010FFFF]"
_SHORTHAND_LETTERS = {"WORD": "w", "DIGIT": "d", "SPACE": "s"}
_REPEATS = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}

type Node = tuple[Any, Any]


class Translation:
    """A pattern for version 1 of the `regex` package, which finds exactly what `re` finds."""

    before_word, after_word = "(?<!{word})", "(?!{word})"

    def __init__(self, pattern: str) -> None:
        tree = _parser.parse(pattern)
        self.pattern = self._with_edges(list(tree), tree.state.flags)

    def _with_edges(self, nodes: list[Node], flags: int) -> str:
        """A `\\b` at either end of a match, beside a word character, only has to look at its other side."""
        if len(nodes) == 1 and nodes[0][0] is _parser.BRANCH:
            return "|".join(self._with_edges(list(branch), flags) for branch in nodes[0][1][1])
        boundary = _parser.AT, _parser.AT_BOUNDARY
        before = after = ""
        if nodes[:1] == [boundary] and not flags & re.ASCII and _is_word_edge(nodes[1:], 0):
            before, nodes = self.before_word.format(word=translate_shorthand("w", flags)), nodes[1:]
        if nodes[-1:] == [boundary] and not flags & re.ASCII and _is_word_edge(nodes[:-1], -1):
            after, nodes = self.after_word.format(word=translate_shorthand("w", flags)), nodes[:-1]
        return before + self.sequence(nodes, flags) + after

    def sequence(self, nodes: list[Node], flags: int) -> str:
        return "".join(self.node(str(op), value, flags) for op, value in nodes)

    def node(self, op: str, value: Any, flags: int) -> str:
        match op:
            case "LITERAL" | "NOT_LITERAL":
                return _characters(((_parser.LITERAL, value),), op == "NOT_LITERAL", flags)
            case "IN":
                negated = value[0][0] is _parser.NEGATE
                return _characters(tuple(value[negated:]), negated, flags)
            case "ANY":
                return _ANY if flags & re.DOTALL else r"[^\n]"
            case "FAILURE":
                return r"[^\x00-\U0010FFFF]"
            case "BRANCH":
                return f"(?:{'|'.join(self.sequence(list(branch), flags) for branch in value[1])})"
            case "SUBPATTERN":
                group, added, removed, inner = value
                flags = _compiler._combine_flags(flags, added, removed)
                return f"({'' if group else '?:'}{self.sequence(list(inner), flags)})"
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, inner = value
                bounds = f"{{{least},{'' if most is _parser.MAXREPEAT else most}}}"
                return f"(?:{self.sequence(list(inner), flags)}){bounds}{_REPEATS[op]}"
            case "ATOMIC_GROUP":
                return f"(?>{self.sequence(list(value), flags)})"
            case "ASSERT" | "ASSERT_NOT":
                kind = ("<" if value[0] < 0 else "") + ("=" if op == "ASSERT" else "!")
                return f"(?{kind}{self.sequence(list(value[1]), flags)})"
            case "GROUPREF":
                return f"(?{'i-f' if flags & re.IGNORECASE else ''}:\\g<{value}>)"
            case "GROUPREF_EXISTS":
                group, yes, no = value
                return f"(?({group}){self.sequence(list(yes), flags)}|{self.sequence(list(no or ()), flags)})"
            case _:
                return _anchor(str(value), flags)


class Sieve(Translation):
    """A pattern for Rust's engine, which has no lookaround or back-references.

    It passes every text in which `re` finds the pattern and, if it is `exact`, no other.
    """

    # Nothing else needs the character beyond a match, so it can be consumed.
    before_word, after_word = r"(?:\A|[^{word}])", r"(?:\z|[^{word}])"

    def __init__(self, pattern: str) -> None:
        tree = _parser.parse(pattern)
        self.rough = self.sequence(list(tree), tree.state.flags)
        """Also without a `\\b` at either end, so that the engine can skip ahead to the pattern's literal parts."""
        self.exact = True
        self.pattern = self._with_edges(list(tree), tree.state.flags)

    def node(self, op: str, value: Any, flags: int) -> str:
        match op, str(value) if op == "AT" else None:
            case "AT", "AT_BEGINNING" | "AT_BEGINNING_STRING" | "AT_END_STRING" as anchor:
                return _anchor(anchor, flags)
            case "AT", "AT_END" if flags & re.MULTILINE:
                return _anchor("AT_END", flags)
            case "AT" | "ASSERT" | "ASSERT_NOT", _:
                loosened = ""
            case "GROUPREF" | "GROUPREF_EXISTS", _:
                loosened = f"{_ANY}*"
            case "ATOMIC_GROUP", _:
                loosened = self.sequence(list(value), flags)
            case "POSSESSIVE_REPEAT", _:
                loosened = self.node("MAX_REPEAT", value, flags)
            case _:
                return super().node(op, value, flags)
        self.exact = False
        return loosened


def _anchor(name: str, flags: int) -> str:
    word = translate_shorthand("w", flags)
    return {
        "AT_BEGINNING": "(?m:^)" if flags & re.MULTILINE else r"\A",
        "AT_BEGINNING_STRING": r"\A",
        "AT_END": "(?m:$)" if flags & re.MULTILINE else r"(?=\n?\z)",
        "AT_END_STRING": r"\z",
        "AT_BOUNDARY": f"(?:(?<!{word})(?={word})|(?<={word})(?!{word}))",
        "AT_NON_BOUNDARY": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
    }[name]


def _is_word_edge(nodes: list[Node], side: int) -> bool:
    """Whether every match of the nodes surely begins (side 0) or ends (side -1) with a word character."""
    if not nodes:
        return False
    op, value = nodes[side]
    rest = nodes[1:] if side == 0 else nodes[:-1]
    match str(op):
        case "LITERAL":
            return chr(value).isalnum() and chr(value) not in "Ιιι"  # iota has a case partner that is a mark
        case "RANGE":
            return all(_is_word_edge([(_parser.LITERAL, code)], side) for code in range(value[0], value[1] + 1))
        case "CATEGORY":
            return value in (_parser.CATEGORY_WORD, _parser.CATEGORY_DIGIT)
        case "IN":
            return all(_is_word_edge([item], side) for item in value)
        case "SUBPATTERN" | "BRANCH":
            branches = value[1] if op is _parser.BRANCH else [value[3]]
            return all(_is_word_edge([*branch, *rest] if side == 0 else [*rest, *branch], side) for branch in branches)
        case "MAX_REPEAT" | "MIN_REPEAT":
            return _is_word_edge(list(value[2]), side) and (value[0] > 0 or _is_word_edge(rest, side))
    return False


@cache
def _characters(items: tuple[Node, ...], negated: bool, flags: int) -> str:
    """A character class. Python itself says which further characters it matches when case is ignored."""
    members = ""
    for op, value in items:
        if op is _parser.LITERAL:
            members += escape_code_point(value)
        elif op is _parser.RANGE:
            members += f"{escape_code_point(value[0])}-{escape_code_point(value[1])}"
        else:
            shorthand = translate_shorthand(_SHORTHAND_LETTERS[str(value).rpartition("_")[2]], flags)
            members += f"[^{shorthand}]" if "NOT" in str(value) else shorthand
    if flags & re.IGNORECASE:
        tree = _parser.SubPattern(_parser.State(), [(_parser.IN, list(items))])
        folded, plain = (set(_compiler.compile(tree, f).findall(_cased())) for f in (flags, flags & ~re.IGNORECASE))
        members += "".join(escape_code_point(ord(partner)) for partner in sorted(folded - plain))
    return f"[{'^' * negated}{members}]"


@cache
def _cased() -> str:
    """Every character with a partner in another letter case. All lie in these blocks."""
    blocks = [
        range(0x2E00),
        range(0xA640, 0xAC00),
        range(0xFB00, 0x11900),
        range(0x16E40, 0x16F00),
        range(0x1E900, 0x1E960),
    ]
    return "".join(letter for block in blocks for letter in map(chr, block) if letter.swapcase() != letter)
