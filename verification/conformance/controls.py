"""The check of a difference from a user's class, which may come from the way that the class is followed.

The class is fed another's history, and that misleads one that remembers its own draws. So the class itself takes the
policy's place, as a control. If the policy plays as a control does, their batches of fresh runs are exchangeable,
whatever they remember. The chance that each of its B batches departs further than all B of the control's is then at
most 1/C(2B, B).
"""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from ...algorithms.players import Player
from ...bounds.errors import InputError, UserCodeError
from .own_reference import OwnReference
from .probe_runs import ProbeRuns

_GROWTH = 4
_ROUNDS_BEFORE_ROUNDING_SHOWS = 16

_REMEMBERS = (
    "it does not agree with itself. Its choice must rest only on the arms and rewards that update is given, and on "
    "fresh draws: not on its own last choice, or on an earlier draw. If it draws to turn a reward into 0 or 1, give "
    "--noise bernoulli"
)
_BREAKS_TIES = (
    "it plays otherwise when the arms are numbered backwards, so a fault cannot be told from another way of breaking "
    "ties. Give the rule as index:FORMULA, whose ties can be seen, and let update learn from the arm that it is given"
)
_AMPLIFIES = (
    "it amplifies rounding, until two correct programs part. Give it probabilities(), which shows when that happens, "
    "or hold a shorter --horizon"
)


def confirm(trial: ProbeRuns, error: float, log_threshold: float, play_until: Callable[[ProbeRuns, int], None]) -> None:
    """Return once the policy departs further than every control. Raise InputError if a control is refuted too."""
    reference, seeds = trial.reference, np.random.default_rng(trial.job.seed)
    assert isinstance(reference.policy, OwnReference) and trial.departure

    def log_evidence(player: Player, runs: int, rounds: int = trial.departure.last_round) -> float:
        batch = ProbeRuns(replace(trial.probe, rounds=rounds), player, reference, int(seeds.integers(2**63)))
        play_until(batch, runs)
        return batch.log_evidence

    itself = replace(reference.policy, role="policy")
    controls = {_REMEMBERS: itself, _AMPLIFIES: replace(itself, nudged=True)}
    if not trial.probe.instance.experts:
        controls[_BREAKS_TIES] = replace(itself, mirrored=True)
    try:
        rounds = min(trial.probe.rounds, _ROUNDS_BEFORE_ROUNDING_SHOWS)
        takes_nudges = log_evidence(replace(reference, policy=controls[_AMPLIFIES]), 256, rounds) < log_threshold
    except UserCodeError:
        takes_nudges = False
    if not takes_nudges:
        del controls[_AMPLIFIES]

    for attempt in count(1):
        runs = trial.runs * _GROWTH ** (attempt - 1)
        batches = range(next(size for size in count(1) if math.comb(2 * size, size) * error >= 2**attempt))
        furthest = -math.inf
        for reason, control in controls.items():
            for _ in batches:
                furthest = max(furthest, log_evidence(replace(reference, policy=control), runs))
                if furthest >= log_threshold:
                    raise InputError(
                        f"{trial.tested.name} differs from {reference.name} on probe {trial.probe.number} "
                        f"({trial.probe}), but {reference.name} cannot serve as a reference there: {reason}."
                    )
        if all(log_evidence(trial.tested, runs) > furthest for _ in batches):
            return
