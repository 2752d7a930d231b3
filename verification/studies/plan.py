"""From the words of a sweep to its cells: every theorem and policy at every point, all checked before any run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from ...algorithms.players import reading_for
from ...algorithms.policies import BUILT_IN
from ...bounds import references
from ...bounds.catalogue import CATALOGUE
from ...bounds.errors import InputError, unknown_name
from ...bounds.formula import canonical_name, free_symbols, parse_value
from ...bounds.formula.symbolic import to_sympy
from ...bounds.instance.options import KEYWORDS, LONGEST_HORIZON
from ...bounds.instance.values import whole
from ...bounds.model import Game
from ...bounds.scalars import read_seed
from ..options import ERROR_RATE, MOST_RUNS, read_error_rate, read_sampling
from .cells import MEASURES, Cell, Outcome, named_in_errors
from .config import PolicyConfig, SweepConfig
from .grid import MOST_CELLS, OF_THE_PLAYER, Point, at_point, axes_of, described, flattened, points_of, shown, tidied
from .shared_parameters import SharedParameters

RUNS = 1000
_KEPT_VALUES, _LEAST_KEPT_VALUES = 2**19, 64


@dataclass(frozen=True)
class Place:
    """One theorem or policy at one point: the numbers of its cell, and of the cell that its penalty is over."""

    label: str
    point: Point
    cell: int
    baseline: int | None


class Plan:
    def __init__(self, words: SweepConfig) -> None:
        self.config, self.axes = words, axes_of(words.sweep)
        self.runs = whole("runs", RUNS if words.runs is None else words.runs, 1, MOST_RUNS)
        self.seed = read_seed(words.seed)
        self.error_rate = read_error_rate(ERROR_RATE if words.error_rate is None else words.error_rate)
        # As in `verify` with a number of runs, "auto" tilts none.
        self.is_tilted = read_sampling("auto" if words.sampling is None else words.sampling) == "tilted"
        self.baseline = {name: tidied(name, value) for name, value in flattened(words.penalty_over, "penalty_over")}
        self.entries = labelled_entries([*words.theorems, *words.policies])
        self._check_words()

        self.cells: list[Cell] = []
        self._numbers: dict[str, dict[str, int]] = {}
        self._swept_parameters = SharedParameters()
        points = points_of(self.axes)
        found = [(point, self._cells_at(point)) for point in points]
        baselines = [self._cells_at({**point, **self.baseline}) if self.baseline else {} for point in points]
        self._swept_parameters.refuse_unread()
        self.places = [
            Place(label, point, numbers[label], baseline.get(label))
            for label in self.entries
            for (point, numbers), baseline in zip(found, baselines, strict=True)
        ]
        self.measure = self._measure_in_every_cell(words.measure or self.cells[0].usual_measure)
        self.measure_wording = MEASURES.get(self.measure, self.measure)
        for cell in self.cells if self.is_tilted else ():
            cell.also_tilt(self.runs)

        # By the union bound: half of the error rate for the verdicts, and the rest for the medians' intervals.
        claims = sum(len(self.cells[place.cell].checks) for place in self.places)
        self.claim_error = self.error_rate / 2 / max(1, claims)
        self.median_error = self.error_rate / (2 if claims else 1) / len(self.cells)

    def _measure_in_every_cell(self, asked: str) -> str:
        """The name of its metric. A user's own quantity may be asked for by the name of its claim."""
        own = [each for cell in self.cells for each in cell.own_quantities]
        chosen = next((each for each in own if asked not in MEASURES and asked in (each.claim.name, each.name)), None)
        if not chosen and asked not in MEASURES:
            raise unknown_name("measure", asked, dict.fromkeys([*MEASURES, *(each.claim.name for each in own)]))
        for cell in self.cells:
            with named_in_errors(cell.name):
                cell.also_measure(chosen or asked)
        return chosen.name if chosen else asked

    def _check_words(self) -> None:
        words, names = self.config, [axis.name for axis in self.axes]
        for name in set(words.worst_over) - set(names):
            raise unknown_name("swept key, for worst_over,", name, names)
        for name in words.given(*names) if names else ():
            raise InputError(f"{name} is both fixed and under [sweep]; drop one of the two.")
        for label, entry in self.entries.items():
            for name in {*entry.given(*OF_THE_PLAYER), *(f"params.{name}" for name in entry.params or ())} & {*names}:
                raise InputError(f"{name} is both fixed for {label} and under [sweep]; drop one of the two.")
        if words.game and words.theorems:
            raise InputError("game is given, but a theorem brings its own; drop game.")
        if (cells := len(self.entries) * len(points_of(self.axes))) > MOST_CELLS:
            raise InputError(f"The study has {cells:,} cells, but the limit is {MOST_CELLS:,}; use fewer values.")

    def _cells_at(self, point: Point) -> dict[str, int]:
        key = repr(sorted(point.items(), key=lambda pair: pair[0]))
        if key not in self._numbers:
            first = len(self.cells)
            self.cells += self._made_at(point)
            self._numbers[key] = {label: first + place for place, label in enumerate(self.entries)}
        return self._numbers[key]

    def _made_at(self, point: Point) -> list[Cell]:
        """What the study leaves out comes from its first entry's default instance, so that all face the same one."""
        instance, game = _with_formulas(at_point(self.config.given(*KEYWORDS), point)), self.config.game
        swept = {word: instance.pop(word) for word in OF_THE_PLAYER if word in instance}
        params, cells = instance.pop("params", {}), list[Cell]()
        for label, entry in self.entries.items():
            own = {word: value for word, value in swept.items() if label in self.takers(word)}
            words = {**instance, **entry.given(), **own, "seed": self.seed}
            words.pop("label", None)
            taken = {name: value for name, value in params.items() if label in self.takers(f"params.{name}")}
            words |= {} if "theorem" in words else {"game": game}
            cell, _ = self._swept_parameters.cell(", ".join(filter(None, (label, described(point)))), words, taken)
            cells.append(cell)
            if len(cells) == 1:
                first = cell.experiment.theorem.game if cell.experiment else game or reading_for(entry.policy).game
                instance, game = (
                    dict(cell.instance.options),
                    Game.STOCHASTIC if Game(first).is_stochastic else Game.ADVERSARIAL,
                )
            # The first entry may keep no budget, and those that do must all keep the same one.
            if cell.instance.alpha is not None:
                instance.setdefault("alpha", cell.instance.alpha)
        return cells

    def takers(self, key: str) -> list[str]:
        """The entries that a swept key goes to. If none has it, all get it, and the first says what it has."""
        takers = [label for label, entry in self.entries.items() if may_take(entry, key)]
        return takers or list(self.entries)

    def sum_up(self, cell: Cell) -> Outcome:
        kept = max(_LEAST_KEPT_VALUES, _KEPT_VALUES // len(self.cells))
        return cell.outcome(self.measure, self.claim_error, self.median_error, kept)


def least_arms_of(words: SweepConfig) -> int:
    """How many arms the study's data need."""
    return min((references.theorem(entry.theorem).game.least_arms for entry in words.theorems), default=2)


def may_take(entry: PolicyConfig, key: str) -> bool:
    """Users' own code may read any parameter. A built-in policy has only those that it is tuned by."""
    names = [name for word in ("theorem", "policy", "base") for name in entry.given(word).values()]
    word, _, parameter = key.partition(".")
    if word == "variant":
        return bool(entry.given("theorem")) or entry.policy in list(CATALOGUE)
    shipped = [references.theorem(name) for name in names if isinstance(name, str) and name in CATALOGUE]
    bases = [theorem.base.default for theorem in shipped if theorem.base]
    if word == "base":
        return bool(bases)
    if word != "params":
        return True
    if not all(isinstance(name, str) and ":" not in name for name in names):
        return True
    if entry.base is None:
        names += bases
    tuned = [symbol.name for name in names if name in CATALOGUE for symbol in references.theorem(name).tuning]
    tuned += [each for name in names if name in BUILT_IN for each in BUILT_IN[name].defaults]
    return canonical_name(parameter) in tuned


def labelled_entries(entries: list[PolicyConfig]) -> dict[str, PolicyConfig]:
    if not entries:
        raise InputError('The study has nothing to run; add theorems = ["NAME"] or policies = ["NAME"].')
    labelled: dict[str, PolicyConfig] = {}
    for entry in entries:
        label = entry.label or _label(entry.given())
        if labelled.setdefault(label, entry) is not entry:
            raise InputError(f'Two entries are called {label!r}; tell them apart with label = "…".')
    return labelled


def _label(words: Mapping[str, Any]) -> str:
    names = " with ".join(shown(words[word]) for word in ("theorem", "policy") if word in words)
    details = [words["variant"]] if "variant" in words else []
    details += [f"around {shown(words['base'])}"] if "base" in words else []
    details += [f"{name} {shown(value)}" for name, value in words.get("params", {}).items()]
    return f"{names} ({', '.join(details)})" if details else names


def _with_formulas(words: dict[str, Any]) -> dict[str, Any]:
    """alpha and delta may follow the horizon, as in delta = "1/n"."""
    for name in "alpha", "delta":
        if isinstance(text := words.get(name), str) and "n" in text and free_symbols(term := parse_value(text)):
            formula = to_sympy(term, {"n": sympy.Symbol("n")})
            if "horizon" not in words or formula.free_symbols != {sympy.Symbol("n")}:
                raise InputError(f"{name} is {text!r}, but a formula may use only n, and needs horizon to be given.")
            words[name] = formula.evalf(17, subs={"n": whole("horizon", words["horizon"], 1, LONGEST_HORIZON)})
    return words
