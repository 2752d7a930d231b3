"""The cells of the analyst's question: each way to run a test, at each alpha, on the user's data."""

from typing import Any

import numpy as np

from ...bounds import references
from ...bounds.errors import InputError
from ...bounds.instance.options import KEYWORDS
from ...bounds.instance.rewards import Data
from ...bounds.instance.values import numbers, whole, within
from ...bounds.instantiation import InstantiatedTheorem
from ...bounds.scalars import read_seed
from ..options import ERROR_RATE, MOST_RUNS
from .cells import Cell, Outcome
from .config import CostConfig, PolicyConfig
from .cost_policies import GUARDED, USUAL_POLICIES, compared_policies
from .plan import labelled_entries
from .sampling_error import MeanLimits, with_means
from .shared_parameters import SharedParameters

RUNS = 200
ALPHA = 0.05
_MOST_ALPHAS, _KEPT_VALUES, _EXTREME_RUNS = 100, 1024, 16


class CostPlan:
    """The cells of `cost`. Every policy faces the same arms, the default's noise included.

    A policy that learns plays otherwise if the true means are not the data's. So `extreme_cells` has a few runs of each
    at the extremes of the means that fit the data.
    """

    def __init__(self, words: CostConfig) -> None:
        self.config = words
        self.data: Data | None = words.rewards
        self.runs = whole("runs", RUNS if words.runs is None else words.runs, 2, MOST_RUNS)
        self.seed = read_seed(words.seed)
        self.alphas = _alphas(ALPHA if words.alpha is None else words.alpha)
        if self.data is None and words.means is None:
            raise InputError("There are no data; give --counts, --log or --rewards, or rates as --means.")
        sizes = self.data.sizes if self.data else []
        if words.horizon is None and not sizes:
            raise InputError("The number of rounds is not known; give --horizon.")
        observed = sizes[0] if self.data and self.data.table is not None else sum(sizes)
        common = {"horizon": observed, **({} if self.data else {"noise": "bernoulli"}), **words.given(*KEYWORDS)}
        common |= {"game": "stochastic", "seed": self.seed}
        scale: tuple[float, float] = self.data.scale if self.data else (0.0, 1.0)
        self.low, self.high = scale
        self.policies = USUAL_POLICIES
        self.instance = self._cell(self.alphas[0], GUARDED, common).instance
        common |= {"delta": self.instance.delta}
        self.policies = compared_policies(self.instance, self._with_read_parameters(words.policies, common))
        self.places = [(alpha, name) for alpha in self.alphas for name in self.policies]
        self.cells = [self._cell(alpha, name, common) for alpha, name in self.places]
        self.applied = {
            alpha: InstantiatedTheorem(references.theorem(GUARDED), cell.instance)
            for (alpha, policy), cell in zip(self.places, self.cells, strict=True)
            if policy == GUARDED
        }
        for applied in self.applied.values():
            applied.check_assumptions()
        self.limits = MeanLimits.of(self.data) if self.data and sizes else None
        self.extreme_means = self.limits.extreme_means(self.instance.horizon) if self.limits else []
        self.extreme_runs = min(self.runs, _EXTREME_RUNS)
        learners = dict.fromkeys(self.extreme_place(*place) for place in self.places if self.policies[place[1]].learns)
        self.extreme_cells = {
            (number, alpha, name): self._cell(alpha, name, common | {"rewards": data})
            for number, data in enumerate(with_means(self.data, self.extreme_means) if self.data else [])
            for alpha, name in learners
        }

    def extreme_place(self, alpha: float, policy: str) -> tuple[float, str]:
        """Where a policy's cost is the same at every alpha, the first stands for all."""
        return alpha if self.policies[policy].reads_alpha else self.alphas[0], policy

    def _with_read_parameters(self, added: list[PolicyConfig], common: dict[str, Any]) -> list[PolicyConfig]:
        """`--param` gives several policies one value, and each keeps it only if it reads it."""
        shared, entries, params = SharedParameters(), [], [entry.params or {} for entry in added]
        for entry, given in zip(added, params, strict=True):
            own = {name: value for name, value in given.items() if sum(each.get(name) == value for each in params) < 2}
            if others := {name: value for name, value in given.items() if name not in own}:
                words = {**common, "alpha": self.rescaled(self.alphas[0]), **entry.given("policy", "variant", "base")}
                (label,) = labelled_entries([entry])
                _, taken = shared.cell(label, words | {"params": own}, others)
                kept = {name: value for name, value in given.items() if name in own or name in taken}
                entry = entry.model_copy(update={"params": kept or None})
            entries.append(entry)
        shared.refuse_unread()
        return entries

    def _cell(self, alpha: float, name: str, common: dict[str, Any]) -> Cell:
        policy = self.policies[name]
        words = {**common, "alpha": self.rescaled(alpha), "policy": name, **policy.words}
        return Cell(f"{policy.label} at alpha {alpha:g}", words)

    def rescaled(self, alpha: float) -> float:
        """The alpha that draws the same line once the data's range is mapped to [0, 1].

        A line below the range cannot be crossed, and nor can the one at its foot, which alpha = 1 draws.
        """
        if not (self.data and self.low):
            return alpha
        above = (self.high - self.low) * float(self.data.means[0])
        if (mean := self.low + above) <= 0:
            raise InputError(
                f"The default's mean reward is {mean:.4g}, but a budget is a share of it, so it must be above 0; "
                "choose another --default-arm, or count rewards from another level."
            )
        return alpha * mean / above if alpha * mean < above else 1.0

    def sum_up(self, cell: Cell) -> Outcome:
        outcome = cell.outcome("pseudo_regret", 0, ERROR_RATE / len(self.cells), _KEPT_VALUES)
        return outcome | {"shares": cell.shares.mean.tolist() if cell.shares.runs else None}


def _alphas(given: object) -> list[float]:
    values = np.ravel(numbers("alpha", given)).tolist()
    if not 0 < len(values) <= _MOST_ALPHAS:
        raise InputError(f"alpha has {len(values):,} values, but needs from 1 to {_MOST_ALPHAS}; write 0.01,0.05.")
    return sorted({within("alpha", value, 0, 1, "(]", 0.05) for value in values})
