"""Runs as they went when played alone, and the step that holds a block to them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...bounds.errors import UserCodeError
from ..engine.block import Block
from ..engine.driver import Control
from ..engine.kernels import Floats, Integers, Now, kernel
from ..engine.stopping import GO_ON, RECOMMENDATION

_LARGEST_SUMMAND = 1e200


class RunsDiffer(UserCodeError):
    """A run did not go as it had gone alone."""

    round = 0
    is_of_reference = False


@dataclass
class Replay:
    runs: range
    events: Floats
    """Runs × rounds × (the arm, its reward, a checksum, the recommendation); NaN until played.

    The checksum is of all arms' rewards, and of what a compiled policy exposes for a claim.
    """
    draws_from: set[int] = field(default_factory=set)
    """The places of the shared generators that these runs drew from."""

    @classmethod
    def blank(cls, runs: range, rounds: int) -> "Replay":
        return cls(runs, np.full((len(runs), rounds, 4), np.nan))

    @property
    def rounds(self) -> int:
        return int(self.events.shape[1])

    def first(self, rounds: int) -> "Replay":
        """As much of it as this many rounds pay for."""
        runs = self.runs[: max(1, rounds // self.rounds)]
        return replace(self, runs=runs, events=self.events[: len(runs), :rounds].copy())

    def attach(self, block: Block) -> None:
        """The block fills in what is not yet played, and stops where it departs from the rest."""
        rewards = block.exposed["rewards"] if "rewards" in block.exposed else block.scratch(1)
        answers = block.exposed.get(RECOMMENDATION, np.full(block.runs, GO_ON))
        state = ReplayState(
            self.events, self.runs.start, rewards, block.scratch(), answers, block.control, np.full(1, -1)
        )
        for values in block.read_from_user_kernels:
            block.on("watch", _add_to_checksum, (state, values))
        block.on("watch", _compare, state)

        def fault() -> RunsDiffer | None:
            if (run := int(state.departed[0])) < 0:
                return None
            place = block.control.first_run[0] + run - self.runs.start
            arm, reward, _, answer = self.events[place, block.control.t[0] - 1]
            if arm != block.now.arm[run]:
                change = f"arm {arm:.0f} was chosen at first, and then arm {block.now.arm[run]}"
            elif reward != block.now.reward[run]:
                change = f"the reward was {reward:.6g} at first, and then {block.now.reward[run]:.6g}"
            elif answer != answers[run]:
                first, then = ("no arm" if each == GO_ON else f"arm {each:.0f}" for each in (answer, answers[run]))
                change = f"{first} was recommended at first, and then {then}"
            else:
                change = "the other arms' rewards changed" + ", or what is exposed" * bool(block.read_from_user_kernels)
            difference = RunsDiffer(f"{block.place(run)}, {change}")
            difference.round = int(block.control.t[0])
            return difference

        block.faults.append(fault)


class ReplayState(NamedTuple):
    events: Floats
    first_run: int
    rewards: Floats
    checksum: Floats
    recommendation: Integers
    control: Control
    departed: Integers


@kernel
def _replayed(state: ReplayState, now: Now) -> tuple[int, int, int]:
    """Where the replay's first run is in the block, and the range of the block's runs that it covers in this round."""
    offset = state.first_run - state.control.first_run[0]
    return offset, max(0, offset), min(now.runs, offset + len(state.events)) if now.t <= state.events.shape[1] else 0


@kernel
def _add_to_checksum(state: tuple[ReplayState, Floats], now: Now) -> None:
    replay, values = state
    _, first, end = _replayed(replay, now)
    for run in range(first, end):
        for row in range(len(values)):
            value = float(values[row, run])
            replay.checksum[run] += (row + 1) * value if abs(value) < _LARGEST_SUMMAND else 0.0


@kernel
def _compare(state: ReplayState, now: Now) -> None:
    offset, first, end = _replayed(state, now)
    for run in range(first, end):
        event, checksum = state.events[run - offset, now.t - 1], state.checksum[run]
        state.checksum[run] = 0.0
        for arm in range(len(state.rewards)):
            checksum += (arm + 1) * state.rewards[arm, run]
        seen = float(now.arm[run]), now.reward[run], checksum, float(state.recommendation[run])
        if np.isnan(event[0]):
            event[0], event[1], event[2], event[3] = seen
        elif (event[0], event[1], event[2], event[3]) != seen:
            state.departed[0], state.control.halt[0] = run, 1
            return
