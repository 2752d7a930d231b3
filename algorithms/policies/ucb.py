"""UCB, the unconstrained baseline: each arm once, then the highest average + sigma·sqrt(2 log t / pulls)."""

import math
from typing import NamedTuple

import numpy as np
import sympy

from ...bounds import symbols
from ..engine.block import Block
from ..engine.kernels import Floats, Now, kernel, learns, played
from ..numerics.argmax import Leader, choose_highest, leader
from ..numerics.elementary import fused, log
from ..numerics.schedules import Lookup, value_at
from .base import CompiledPolicy
from .tally import INVERSE_ROOT, ArmStatistics, at_next_pull, count_pull, own_round, play_each_once, tally

_ROUNDS_AHEAD = 64


class UcbState(NamedTuple):
    """`inverse_roots` holds each arm's 1/sqrt(pulls), and `scale` is sigma·sqrt(2 log t), for one run or each."""

    tally: ArmStatistics
    inverse_root: Lookup
    inverse_roots: Floats
    scale: Floats
    coming_scales: Floats
    leader: Leader
    sigma: float
    own_clocks: bool


class Ucb(CompiledPolicy):
    pauses = deterministic = reads_sigma = True
    formula = symbols.mean + symbols.sigma * sympy.sqrt(2 * sympy.log(symbols.t) / symbols.pulls)
    # The UCB in the code of Wu et al. is this very one.
    variants = ("corrected", "authors-code")

    def attach(self, block: Block) -> None:
        counted, sigma = tally(block), float(self.setting.sigma)
        inverse_root = at_next_pull(block, counted, INVERSE_ROOT)
        scales = block.scratch(), np.zeros(_ROUNDS_AHEAD)
        state = UcbState(counted, inverse_root, block.per_arm(np.inf), *scales, leader(block), sigma, block.now.wrapped)
        block.on("choose", choose, state)
        block.on("update", update, state)
        if "index" in block.wanted:
            block.exposed["index"] = indices = block.scratch(block.arms)
            block.on("choose", _expose_indices, (state, indices))


@kernel
def _index(state: UcbState, arm: int, run: int) -> float:
    inverse_root, scale = state.inverse_roots[arm, run], state.scale[run if state.own_clocks else 0]
    value: float = fused(state.tally.totals[arm, run], inverse_root, scale) * inverse_root
    return value


@kernel
def choose(state: UcbState, now: Now) -> None:
    if state.own_clocks:
        for run in range(now.runs):
            state.scale[run] = _scale(state, own_round(state.tally, now, run))
    else:
        # Many rounds' at once, since the whole block would wait for a single logarithm.
        place = np.uint64(now.t - 1) % np.uint64(_ROUNDS_AHEAD)
        for ahead in range(0 if place else _ROUNDS_AHEAD):
            state.coming_scales[ahead] = _scale(state, float(now.t + ahead))
        state.scale[0] = state.coming_scales[place]
    choose_highest(_index, state, state.leader, now)
    play_each_once(state.tally, now)


@kernel
def _scale(state: UcbState, t: float) -> float:
    return state.sigma * math.sqrt(2 * log(t))


@kernel
def update(state: UcbState, now: Now) -> None:
    for run in range(now.runs):
        if learns(now, run):
            cell = played(now, run)
            pulls, _ = count_pull(state.tally, now, cell, run)
            state.inverse_roots.flat[cell] = value_at(state.inverse_root, now, run, pulls)


@kernel
def _expose_indices(exposure: tuple[UcbState, Floats], now: Now) -> None:
    state, indices = exposure
    for arm in range(now.arms):
        for run in range(now.runs):
            indices[arm, run] = _index(state, arm, run) if state.tally.pulls[arm, run] else math.inf
