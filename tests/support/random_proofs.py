"""Random proof files with the slips that authors make, against a literal reading of each on a small probability space.

A formula is a tuple, from which come both its text and its value. So the reading shares nothing with the checker, not
even the parser, and it is partial: 1/0 has no value.
"""

import math
import operator
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

from proof_oracle import run_script
from regretproof.bounds.errors import InputError

OPENING = """fixed integer n, K
index t, s in 1..n
index i, j in 1..K
fixed a, x[t]
known p[t, i], U[t]
known integer J[t]
observed Y[t]
random Z, V[t]
random integer T
draw I[t] from p[t, i]
assume n >= 1 and K >= 1 and 1 <= T <= n
assume 1 <= J[t] <= n"""
ZERO, ONE, N, K, T = ("number", 0), ("number", 1), ("symbol", "n"), ("symbol", "K"), ("symbol", "T")
USUAL = {"t": (ONE, N), "s": (ONE, N), "i": (ONE, K), "j": (ONE, K)}
FOLDS = ("sum", "max", "min", "all", "some")
RELATIONS = {"=": operator.eq, "<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
RELATIONS["!="] = operator.ne
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
TACTICS = ("termwise", "telescoping", "induction", "union", "markov", "supermartingale")


def text(node):
    match node:
        case ("number" | "letter" | "symbol", name):
            return str(name)
        case ("symbol", name, *indices):
            return f"{name}[{', '.join(map(text, indices))}]"
        case ("E" | "P" as kind, inner, ("letter", "t" | "s" as before)):
            return f"{kind}_{before}({text(inner)})"
        case (kind, ("letter", letter), low, high, body) if kind in FOLDS:
            if (low, high) == USUAL[letter] and letter in "sj":
                return f"{kind}_{letter}({text(body)})"
            return f"{kind}({text(body)} for {letter} in {text(low)}..{text(high)})"
        case ("not", inner):
            return f"(not {text(inner)})"
        case (kind, left, right) if kind in (*RELATIONS, *ARITHMETIC, "and", "or", "implies"):
            return f"({text(left)} {kind} {text(right)})"
    return f"{node[0]}({', '.join(map(text, node[1:]))})"


def free(node):
    if node[0] == "letter":
        return {node[1]}
    if node[0] in FOLDS:
        return free(node[2]) | free(node[3]) | (free(node[4]) - {node[1][1]})
    return set().union(*(free(each) for each in node if isinstance(each, tuple)))


def put(node, old, new):
    """As a careless author would: under expectations, and with no thought of capture."""
    if node == old:
        return new
    if node[0] in FOLDS and node[1] == old:
        return (*node[:2], put(node[2], old, new), put(node[3], old, new), node[4])
    return tuple(put(each, old, new) if isinstance(each, tuple) else each for each in node)


class Space:
    """Two rounds and two arms. An outcome is a coin that is tossed before the game, and then each round's arm."""

    def __init__(self, random):
        self.random, self.definitions, self.cell = random, {}, cache(self._cell)
        self.pool = random.choice([(-1, 0, 1, 2), (0, 1, 2), (0, 1, 1, 2, 3), (1, 2)])
        self.stops = random.random() < 0.5  # then V[t] is positive up to T, and 0 after it
        self.weight = cache(lambda past: Fraction(random.randint(1, 3), 4))
        self.outcomes = {
            each: math.prod(self.chance(each[:k], each[k]) for k in range(3)) for each in product((1, 2), repeat=3)
        }

    def chance(self, past, arm):
        return self.weight(past) if arm == 1 else 1 - self.weight(past)

    def _cell(self, name, *_):
        return Fraction(self.random.choice((1, 2) if name in "TJI" else self.pool))

    def symbol(self, name, indices, outcome):
        if name in "nK":
            return 2
        if name in self.definitions:
            return self.value(self.definitions[name], {"t": indices[0]}, outcome)
        if name == "I" and indices[0] in (1, 2):
            return outcome[indices[0]]
        if name == "p" and set(indices) <= {1, 2}:
            return self.chance(outcome[: indices[0]], indices[1])
        if name == "V" and self.stops:
            return (indices[0] <= self.symbol("T", (), outcome)) * (2 + self.cell(name, indices, outcome))
        seen = 0 if name in "ax" else 3 if name in "ZVT" else indices[0] + (name in "YI")
        return self.cell(name, indices, outcome[: max(0, seen)])

    def value(self, node, at, outcome):
        """An ArithmeticError or a ValueError means that there is none."""

        def of(part):
            return self.value(part, at, outcome)

        match node:
            case ("number", value):
                return Fraction(value)
            case ("letter", name):
                return at[name]() if name == "r" else at[name]
            case ("symbol", name, *indices):
                return self.symbol(name, tuple(int(of(each)) for each in indices), outcome)
            case ("f", argument):
                return self.value(self.definitions["f"], {"r": lambda: of(argument)}, outcome)
            case ("E" | "P", inner, *before):
                seen = max(0, int(of(before[0]))) if before else 0
                alike = {each: chance for each, chance in self.outcomes.items() if each[:seen] == outcome[:seen]}
                return sum(chance * self.value(inner, at, each) for each, chance in alike.items()) / sum(alike.values())
            case (kind, (_, letter), low, high, body) if kind in FOLDS:
                values = [self.value(body, {**at, letter: k}, outcome) for k in range(int(of(low)), int(of(high)) + 1)]
                return {"sum": sum, "max": max, "min": min, "all": all, "some": any}[kind](values)
            case ("if", condition, yes, no):
                return of(yes) if of(condition) else of(no)
            case ("not" | "abs" as kind, inner):
                return not of(inner) if kind == "not" else abs(of(inner))
            case ("and", left, right):
                return of(left) and of(right)
            case ("or" | "implies" as kind, left, right):
                return of(left) == (kind == "or") or of(right)
        return (RELATIONS | ARITHMETIC)[node[0]](Fraction(of(node[1])), of(node[2]))

    def holds(self, claim, letter, limits, condition):
        """Whether a line is true, and so has a value. A condition with no value is not met."""

        def true(node, at, outcome):
            try:
                return self.value(node, at, outcome)
            except (ArithmeticError, ValueError):
                return False

        def follows(node, at, outcome):
            """A line `A implies B` is the line `B if A`."""
            match node:
                case ("symbol", "g", index) if true(("=", index, index), at, outcome):
                    return follows(self.definitions["g"], {"t": int(self.value(index, at, outcome))}, outcome)
                case ("implies", premise, conclusion):
                    return not true(premise, at, outcome) or follows(conclusion, at, outcome)
            return true(node, at, outcome)

        others = sorted((free(claim) | free(condition or ONE) | free(("range", *limits))) - {letter})
        for outcome, values in product(self.outcomes, product((1, 2), repeat=len(others))):
            at = dict(zip(others, values, strict=True))
            low, high = (int(self.value(end, at, outcome)) for end in limits or (ONE, ONE))
            for each in ({**at, letter: k} for k in range(low, high + 1)):
                if (condition is None or true(condition, each, outcome)) and not follows(claim, each, outcome):
                    return False
        return True


class Author:
    def __init__(self, random):
        self.random, self.pick, self.space = random, random.choice, Space(random)

    def index(self, letters):
        own = [("letter", each) for each in letters if each in "ts"] or [ONE]
        plain = self.pick(own)
        rare = [ONE, N, T, T, ("-", plain, ONE), ("+", plain, ONE), ("symbol", "J", plain)]
        return plain if self.random.random() < 0.65 else self.pick(rare)

    def limits(self, letter, letters):
        if letter in "ij" or self.random.random() < 0.4:
            return USUAL[letter]
        outer = [each for each in letters if each != letter or self.random.random() < 0.3]
        return self.pick([ONE, ONE, ONE, ZERO, self.index(outer)]), self.pick([T, self.index(outer)])

    def fold(self, kinds, body, letters):
        letter = self.pick([each for each in "sssj" if each not in letters] + ["t", "i"])
        return self.pick(kinds), ("letter", letter), *self.limits(letter, letters), body(letters + letter)

    def leaf(self, letters):
        round_ = self.index(letters)
        arm = self.pick([("symbol", "I", round_), *(("letter", each) for each in letters if each in "ij")])
        options = [("symbol", name, round_) for name in "xUYV"] + [("symbol", "p", round_, arm), arm]
        options += [("symbol", "a"), ("symbol", "Z"), ("number", self.pick([0, 1, 2]))]
        options += [("symbol", "d", round_)] * 4 * ("d" in self.space.definitions)
        return self.pick(options + [("letter", "r")] * 8 * ("r" in letters))

    def term(self, letters, depth):
        def inner(letters=letters):
            return self.term(letters, depth - self.pick([1, 1, 2]))

        def given():
            return self.pick([(), (self.pick([ONE, N, *(("letter", each) for each in letters if each in "ts")]),)])

        match self.pick("++**//EEEEPssssmiaf") if depth > 0 else None:
            case "+" | "*" | "/" as kind:
                return self.pick("+-") if kind == "+" else kind, inner(), inner()
            case "E":
                return "E", inner(), *given()
            case "P":
                return "P", self.condition(letters, depth - 2), *given()
            case "s" | "m" as kind:
                return self.fold(["sum"] if kind == "s" else ["max", "min"], inner, letters)
            case "i":
                return "if", self.condition(letters, depth - 2), inner(), self.pick([ZERO, inner()])
            case "a":
                return "abs", inner()
            case "f" if "f" in self.space.definitions:
                return "f", inner()
        return self.leaf(letters)

    def condition(self, letters, depth):
        match self.pick("ccccccciiqlg"):
            case "i":
                return self.pick(["=", "=", "<="]), self.index(letters), self.index(letters)
            case "q" if depth > 0:
                return self.fold(["all", "some"], lambda letters: self.condition(letters, depth - 1), letters)
            case "l" if depth > 0:
                return self.pick(["and", "or", "implies"]), *(self.condition(letters, depth - 1) for _ in "ab")
            case "g" if "g" in self.space.definitions:
                return "symbol", "g", self.index(letters)
        return self.pick(list(RELATIONS)), self.term(letters, depth), self.pick([ZERO, ONE, self.leaf(letters)])

    def steps(self, node, letters):
        """What an author might take a term to be equal to. About half of these are right."""
        match node:
            case ("E", inner, *before):
                yield from (inner, ("E", inner), ("E", inner, self.index(letters)))
                yield "E", ("E", inner, self.index(letters)), *before
                match inner:
                    case ("+" | "-" | "*" | "/" as kind, a, b):
                        yield from ((kind, a, ("E", b, *before)), (kind, ("E", a, *before), b))
                        yield kind, ("E", a, *before), ("E", b, *before)
                    case (kind, *head, body) if kind in (*FOLDS, "abs"):
                        yield kind, *head, ("E", body, *before)
                    case ("E", innermost, *_):
                        yield "E", innermost, *before
                if before:
                    weighted = put(inner, ("symbol", "I", *before), ("letter", "j"))
                    yield "sum", ("letter", "j"), ONE, K, ("*", ("symbol", "p", *before, ("letter", "j")), weighted)
            case ("sum" | "max" | "min" as kind, letter, low, high, body):
                yield from (put(body, letter, high), ("*", ("+", ("-", high, low), ONE), body))
                yield "+", (kind, letter, low, ("-", high, ONE), body), put(body, letter, high)
                yield kind, letter, ("-", low, ONE), ("-", high, ONE), put(body, letter, ("+", letter, ONE))
                yield kind, letter, *USUAL[letter[1]], ("if", ("<=", letter, high), body, ZERO)
                yield kind, ("letter", "t"), low, high, put(body, letter, ("letter", "t"))
                match body:
                    case ("*" | "+" as sign, a, b):
                        yield sign, a, (kind, letter, low, high, b)
                    case ("sum" | "max" as inner, *head, innermost):
                        yield inner, *head, (kind, letter, low, high, innermost)
                    case ("E", inner, *before):
                        yield "E", (kind, letter, low, high, inner), *before
                    case ("if", ("=", one, other), yes, _) if one == letter:
                        yield put(yes, letter, other)
            case ("symbol", "d", index):
                yield put(self.space.definitions["d"], ("letter", "t"), index)
            case ("f", argument):
                yield put(self.space.definitions["f"], ("letter", "r"), argument)
            case ("P", event, *before):
                yield from (("-", ONE, ("P", ("not", event), *before)), ("if", event, ONE, ZERO))
            case ("if", _, *branches):
                yield from branches
            case ("/", a, b):
                yield "*", a, ("/", ONE, b)

    def changed(self, node, letters):
        """Each formula that differs from this one by a step in one place."""
        yield from self.steps(node, letters)
        for place, part in enumerate(node):
            if isinstance(part, tuple) and node[0] != "symbol" and (node[0] not in FOLDS or place == 4):
                inner = letters + node[1][1] if node[0] in FOLDS else letters
                yield from ((*node[:place], each, *node[place + 1 :]) for each in self.changed(part, inner))

    def consequence(self, claim):
        """What an author might conclude from a line."""
        letter = ("letter", self.pick(sorted(free(claim)) or ["t"]))
        options = [put(claim, letter, self.pick([T, T, self.index("t")])), claim, ("=", ("P", claim), ONE)]
        if claim[0] in RELATIONS:
            kind, factor, head = claim[0], self.leaf("t"), (letter, *self.pick([(ONE, T), self.limits(letter[1], "t")]))
            wraps = [lambda x: ("E", x), lambda x: ("E", x, ("letter", "t")), lambda x: ("*", factor, x)]
            wraps += [lambda x, fold=fold: (fold, *head, x) for fold in ("sum", "max")]
            options += [(kind, wrap(claim[1]), wrap(claim[2])) for wrap in wraps]
            inverse = ("/", ONE, ("-", claim[1], claim[2]))
            options += [("=", *[self.pick(wraps)(self.pick([inverse, ("E", inverse)]))] * 2)] * 2
        return self.pick(options + list(self.changed(claim, "t"))[:2])

    def line(self, earlier):
        """A claim, the letter and the limits of its `for`, and its `if`."""
        letter, limits, condition = None, (), None
        if earlier and self.random.random() < 0.6:
            claim, *clauses = self.pick(earlier)
            for _ in range(self.pick([1, 1, 2])):
                claim = self.consequence(claim)
            letter, limits, condition = clauses if self.random.random() < 0.5 else (None, (), None)
        elif earlier is None:
            claim = self.condition("t", self.pick([0, 0, 1, 2]))
            if self.random.random() < 0.15:
                return (">", ("symbol", "V", ("letter", "t")), ZERO), "t", (ONE, T), None
        elif self.random.random() < 0.25:
            condition = self.condition("t", self.pick([0, 0, 1]))
            claim = self.consequence(condition)
        else:
            left = self.term("t", self.pick([2, 3]))
            claim = self.pick(["=", "=", "<=", ">="]), left, self.pick([left, *self.changed(left, "t")])
        if not letter and "t" in free(claim) and self.random.random() < 0.25:
            letter, limits = "t", self.limits("t", "")
        if not condition and self.random.random() < 0.25:
            condition = self.condition("t" * ("t" in free(claim)), 0)
        return claim, letter, limits, condition

    def written(self, label, line, reasons):
        claim, letter, limits, condition = line
        ranges = letter and f"for {letter} in {text(limits[0])}..{text(limits[1])}"
        if reasons and (letter or not free(claim)) and condition and self.random.random() < 0.5:
            heads = [*filter(None, [ranges]), f"suppose {text(condition)}"]
            body = "  " * len(heads) + f"{label}: {text(claim)} by {reasons}"
            return "\n".join([*("  " * depth + f"{head}:" for depth, head in enumerate(heads)), body])
        clauses = [ranges, condition and f"if {text(condition)}", reasons and f"by {reasons}"]
        return " ".join([f"{label}: {text(claim)}", *filter(None, clauses)])

    def proof(self, true):
        """Its hypotheses hold on the space. Its last line holds there only if `true`."""
        lines, definitions = [OPENING], self.space.definitions
        while free(body := self.term("r", 2)) != {"r"}:
            pass
        definitions["f"] = body
        definitions["d"] = self.term("t", self.pick([1, 2]))
        while free(body := self.condition("t", 1)) != {"t"}:
            pass
        definitions["g"] = body
        lines += [f"let {head} = {text(definitions[head[0]])}" for head in ("f(r)", "d[t]", "g[t]")]
        given, wanted = [], self.pick([0, 1, 1, 2])
        while True:
            is_last = len(given) == wanted
            line = self.line(given if is_last else None)
            if self.space.holds(*line) != (true or not is_last):
                continue
            if is_last:
                reasons = ["algebra", *(f"h{k}" for k in range(wanted)), *self.pick([["d"], []])]
                reasons += [self.pick(TACTICS)] * (self.random.random() < 0.3)
                return "\n".join([*lines, self.written("theorem main", line, ", ".join(reasons))])
            lines.append(self.written(f"assume h{len(given)}", line, None))
            given.append(line)


def try_proofs(seeds, seconds):
    """How the true and the false files fared, and the false ones that were accepted. Every fourth seed is true."""
    tally, wrong = Counter(), []
    for seed in seeds:
        true = seed % 4 == 0
        proof = Author(Random(seed)).proof(true)
        try:
            script = run_script(proof, seconds)
            if script.steps[-1].status == "proved":
                script.require_values()
        except InputError:
            tally[true, "not read"] += 1
            continue
        accepted = script.steps[-1].status == "proved"
        tally[true, "accepted" if accepted else "not proved"] += 1
        wrong += [f"# seed {seed}\n{proof}"] * (accepted and not true)
    return tally, wrong
