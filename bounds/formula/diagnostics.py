"""Why a text is not a formula, and where. Nothing here makes a term."""

import re
from collections.abc import Sequence

from lark import Token, UnexpectedCharacters, UnexpectedToken

from ..errors import InputError
from .limits import MAX_DEPTH, MAX_DIGITS, MAX_LENGTH
from .names import canonical_name
from .parser import CONSTANTS, FOLDS, FUNCTIONS, INFINITIES, RESERVED, SHORTHANDS, short_fold
from .terms import ARITY, CONNECTIVES, QUANTIFIERS, Op, Symbol, Term, is_condition

_RANGE = "Write a range as 0 <= x <= 1, and declare an integer apart"
# The first pattern that matches the text before a fault, a NUL and the text from the fault on gives the advice.
_ADVICE = {
    r"\0[\\{}$]": "LaTeX is not read: write sqrt(x), a/b, x^(n + 1), delta",
    r"\0(∈|in\b|is\b)": _RANGE,
    r"\0[\u0302-\u0305]": "Spell an accent out, as in mu_hat or x_bar",
    r"\0(iff\b|[⇔⟺])|<=\0>": "Write (A implies B) and (B implies A)",
    r"\0[∀∃]": "In a proof, write all(C for i in 1..K) or some(C for i in 1..K)",
    r"\0(\.\.\.|…)|in range\(.*\0": "Write a range of integers with two dots, as in 1..n, which has both ends",
    r"/\0/": "Write a//b as floor(a/b)",
    r"\w\^\0[*∗]|\w[*∗]\s*\0([)<>=≤≥,/^]|$)": "A star cannot be part of a name: write mu_star",
    r"\0\|": "Bars are for abs. For a condition on the past write E_t(X), and for one on an event P(A and B)/P(B)",
    r"\d\0,\d": "Write a number without commas, as in 1000.5",
    r"\0,": "Write a, b > 0 as a > 0 and b > 0, and numbers as 1000.5",
    r"\0\[": "Group with round brackets; square ones are for an index",
    r"\0[\w(√.]": "Write * for a product, as in 2*x or a/(b*c), and brackets after a function, as in log(x^2)",
}


class FormulaError(InputError):
    """A formula that cannot be read. `position` is the offset in `text` of the fault."""

    def __init__(self, reason: str, text: str, position: int) -> None:
        super().__init__(reason, text, position)
        self.reason, self.text, self.position = reason, text, position

    def __str__(self) -> str:
        start = max(0, self.position - 60)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : self.position + 40])
        return f"{self.reason} (at character {self.position + 1}):\n  {shown}\n  {' ' * (self.position - start)}^"


def check_text(text: str) -> None:
    """Its length and its brackets."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. Split it.")
    if not text.strip():
        raise InputError("The formula is empty.")
    opened: list[int] = []
    for match in re.finditer(r"[()\[\]]", text):
        if match[0] in "([":
            opened.append(match.start())
            if len(opened) > MAX_DEPTH:
                raise FormulaError(f"Brackets may nest at most {MAX_DEPTH} deep", text, match.start())
        elif not opened or text[opened.pop()] + match[0] not in ("()", "[]"):
            raise FormulaError(f"This {match[0]} closes no bracket of its kind", text, match.start())
    if opened:
        raise FormulaError("This bracket is never closed", text, opened[-1])


def syntax_error(error: UnexpectedToken | UnexpectedCharacters, text: str) -> FormulaError:
    if isinstance(error, UnexpectedCharacters):
        position, reason = error.pos_in_stream or 0, f"Unexpected {error.char!r}"
    elif error.token.type == "$END":
        position, reason = len(text.rstrip()), "The formula ends too soon"
    else:
        position, reason = error.token.start_pos or 0, f"Unexpected {str(error.token)[:20]!r}"
    if power := re.search(r"\b(?:log|ln)([\^²³])", text[: position + 1]):
        return FormulaError("Put the power after the brackets, as in log(x)^2", text, power.start(1))
    marked = f"{text[:position]}\0{text[position:]}"
    advice = next((f". {words}" for pattern, words in _ADVICE.items() if re.search(pattern, marked)), "")
    return FormulaError(reason + advice, text, position)


def check_node(rule: str, tokens: Sequence[Token], parts: Sequence[Term]) -> None:
    """Refuse a node that has no meaning: a wrong name, count of arguments, or condition in place of a number."""
    token, wanted = tokens[0], [False] * len(parts)
    if rule in ("number", "superscript"):
        exponent = token.lower().replace("−", "-").partition("e")[2]
        if len(token) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            raise InputError(f"A number may have at most {MAX_DIGITS:,} digits. Write it as a power")
    elif rule == "name" and canonical_name(token) not in CONSTANTS:
        _check_variable(token)
    elif rule == "indexed" and (name := canonical_name(token)) in FUNCTIONS:
        raise InputError(f"The function {name} takes round brackets, as in {name}(x)")
    elif rule in ("indexed", "group"):
        return
    elif rule == "call":
        wanted = _argument_kinds(token, parts)
    elif rule.startswith("fold"):
        _check_index(rule, tokens, parts)
        wanted = [FOLDS[token] in QUANTIFIERS, rule == "fold_equals", False, rule == "fold_for"]
    elif token.type in ("IMPLIES", "OR", "AND", "NOT"):
        wanted = [True] * len(parts)
    for part, wants_condition in zip(parts, wanted, strict=False):
        if is_condition(part) != wants_condition:
            kind = "a condition, such as x <= 1" if wants_condition else "a number"
            advice = ". It means 'implies'; 'at least' is >=" * (token == "=>")
            raise InputError(f"{token} needs {kind}, but was given {str(part)[:60]}{advice}")


def _check_variable(token: Token) -> None:
    if (name := canonical_name(token)) in INFINITIES:
        raise InputError(f"{token} is not a real number. Leave out a limit that is infinite")
    if name in RESERVED:
        kind = "a constant" if name in CONSTANTS else f"a function, as in {name}(x),"
        reason = f"{token} is {kind} and cannot be a variable. Give the variable another name"
        raise FormulaError(reason, "", token.start_pos or 0)


def _check_index(rule: str, tokens: Sequence[Token], parts: Sequence[Term]) -> None:
    if tokens[0] not in FOLDS:
        raise InputError(f"{tokens[0]} takes no range. Those that do are sum, prod, max and min")
    match rule, parts[1]:
        case "fold_for", _:
            _check_variable(tokens[3])
        case ("fold_equals", Op("=", (Symbol(), _))) | ("fold_tuple", Symbol()):
            pass
        case _:
            raise InputError(f"{tokens[0]} needs a variable for its index, as in {tokens[0]}(x[i], i = 1..K)")


def _argument_kinds(token: Token, args: Sequence[Term]) -> list[bool]:
    """For each argument of a built-in function, whether it is a condition."""
    name = canonical_name(token)
    function, fold = FUNCTIONS.get(name), short_fold(name)
    if name in FOLDS and not function:
        raise InputError(f"{name} needs a range, as in {name}(x[i] for i in 1..K)")
    if name in CONSTANTS:
        raise InputError(f"{token} is a constant, not a function. For a product write {token}*(…)")
    if not (function or fold or name in SHORTHANDS):
        return []
    arity = 2 if name == "log" and len(args) == 2 else ARITY[function] if function else 1
    if arity not in (None, len(args)):
        raise InputError(f"{name} takes {arity} argument{'s' * (arity != 1)}, not {len(args)}")
    if function in ("min", "max") and len(args) == 1:
        raise InputError(f"{name} takes two or more numbers, as in {name}(a, b), or a range")
    first = name in ("if", "indicator") or bool(fold and fold[0] in QUANTIFIERS)
    return [function in CONNECTIVES or (first and place == 0) for place in range(len(args))]
