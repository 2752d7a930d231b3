"""The best trial of each claim in each stratum of instances, from which the search goes on."""

import math
from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple

from .confirmation import ConfirmationTest
from .tightness import allowed_failure_rate
from .trials import Candidate, Trial

_ROUNDING = 1e-9


class Stratum(NamedTuple):
    """A class of instances: those of one kind, and of the same orders of magnitude."""

    horizon: int
    arms: int
    failure_rate: int
    much_side_information: bool
    stationary: bool
    retuned: bool
    tilted: bool

    @classmethod
    def of(cls, trial: Trial, claim: str) -> "Stratum":
        instance, rate = trial.experiment.instance, allowed_failure_rate(trial.check(claim))
        return cls(
            int(math.log10(instance.horizon)),
            int(math.log(instance.arms / 0.9, 4)),
            int(-math.log10(rate) / 1.4) if rate else 0,
            any(side and side.count > 10 for side in (instance.contexts, instance.experts)),
            "adversary" not in instance.options,
            "params" in trial.candidate.options,
            trial.candidate.is_tilted,
        )


class BestTrials:
    """Strata keep one early success from crowding out the regions where a claim fails only at a larger size.

    A suspect is kept until it is settled, whether or not it is the best of its stratum.
    """

    def __init__(self, claims: Iterable[str], confirmation: ConfirmationTest) -> None:
        self.claims, self._confirmation = list(claims), confirmation
        self.clear()

    def of(self, claim: str) -> list[Trial]:
        return list(self._strata.get(claim, {}).values())

    def clear(self) -> None:
        self._strata: dict[str, dict[Stratum, Trial]] = {claim: {} for claim in self.claims}
        self._suspects: dict[str, list[Trial]] = {claim: [] for claim in self.claims}

    def score(self, trial: Trial, claim: str) -> float:
        """Up to 1, a cautious ratio. Beyond it, what counts is how little work a confirmation takes."""
        tightness = trial.ratios[claim]
        if tightness.low > 1:
            return 1 + 1 / (1 + self._confirmation.work_for(trial, claim))
        return (tightness.low + min(1, tightness.ratio, 3 * abs(tightness.low))) / 2 + 1e-4 * math.tanh(tightness.hint)

    def keep_if_best(self, trial: Trial, claim: str) -> None:
        strata, stratum = self._strata[claim], Stratum.of(trial, claim)
        if _is_suspect(trial, claim) and trial not in self._suspects[claim]:
            self._suspects[claim].append(trial)
        if not trial.is_telling(claim):
            if strata.get(stratum) is trial:
                del strata[stratum]
        elif stratum not in strata or self.score(trial, claim) > self.score(strata[stratum], claim):
            strata[stratum] = trial

    def play(self, candidate: Candidate | None, claim: str, runs: int | None = None) -> Trial | None:
        """A trial with this many runs, or those of a first look. It is weighed only if the claim could fail on it."""
        runner = self._confirmation.runner
        if trial := runner.trial(candidate, claim) if candidate else None:
            runner.run(trial, runs or trial.cost.fewest_runs)
            if claim in trial.ratios:
                self.keep_if_best(trial, claim)
        return trial

    def replace(self, suspect: Trial, fresh: Trial, claim: str) -> None:
        """Put fresh runs of its instance in a suspect's place."""
        self._suspects[claim].remove(suspect)
        self._strata[claim] = {stratum: each for stratum, each in self._strata[claim].items() if each is not suspect}
        self.keep_if_best(fresh, claim)

    def may_lead(self, trial: Trial, claim: str) -> bool:
        """Whether more plain runs could show it to be the best of its stratum."""
        tightness, rival = trial.ratios[claim], self._strata[claim].get(Stratum.of(trial, claim))
        if not trial.is_telling(claim):
            return False
        if tightness.low > 1 or tightness.ratio - tightness.low < 0.03 * abs(tightness.ratio) + 1e-9:
            return False
        best = max((self.score(other, claim) for other in self.of(claim) if not other.candidate.is_tilted), default=0)
        return tightness.ratio > max(min(1, self.score(rival, claim)) if rival else 0, 0.7 * min(1, best))

    def promising(
        self, claim: str, random: Random, allowed: Callable[[Trial], bool], tilted: bool = False
    ) -> Trial | None:
        """One of the plain trials, or of the tilted ones. The higher its score, the likelier it is."""
        of_kind = {stratum: trial for stratum, trial in self._strata[claim].items() if stratum.tilted == tilted}
        strata = {stratum: trial for stratum, trial in of_kind.items() if allowed(trial)}
        if random.random() < 0.8:
            # A bound for any tuning is trivially tight at a very bad one.
            strata = {stratum: trial for stratum, trial in strata.items() if not stratum.retuned} or strata
        if strata and random.random() < 0.5:
            # Tiny instances are often tight too, so every size of horizon has its turn.
            decade = random.choice(sorted({stratum.horizon for stratum in strata}))
            strata = {stratum: trial for stratum, trial in strata.items() if stratum.horizon == decade}
        trials = sorted(strata.values(), key=lambda trial: -self.score(trial, claim))
        weights = [1 / (rank + 1.5) ** 1.3 for rank in range(len(trials))]
        return random.choices(trials, weights)[0] if trials else None

    def suspects(self, claim: str) -> list[Trial]:
        return [trial for trial in self._suspects.get(claim, ()) if _is_suspect(trial, claim)]

    def closest(self, claim: str) -> Trial | None:
        """The trial whose ratio is most surely high: among the suspects, if there are any."""

        def sureness(trial: Trial) -> tuple[float, ...]:
            return trial.seems_to_fail(claim, self._confirmation.error_rate), trial.ratios[claim].low, trial.runs

        return max(self.suspects(claim) or self.of(claim), key=sureness, default=None)


def _is_suspect(trial: Trial, claim: str) -> bool:
    tightness = trial.ratios[claim]
    return tightness.ratio > 1 + _ROUNDING and not tightness.is_chance and trial.is_telling(claim)
