"""The monitor that feeds the reference the history of the policy under test, and judges each choice by it."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...algorithms.engine.block import Block
from ...algorithms.engine.kernels import Arms, Floats, Now, kernel
from ...algorithms.numerics.streams import Stream, uniform
from ...algorithms.policies.base import CompiledPolicy
from ...algorithms.policies.index import IndexPolicy
from ...algorithms.policies.safe_play import Account, SafePlay, spare
from ...algorithms.policies.tsallis_inf import TsallisInf
from .draws import COPIES_COMPILED, COPIES_PLAIN, shares_of_draws
from .events import SLACK, Counts, count_choice, counts
from .history import History, Snapshot, copy_run, history, snapshot
from .own_reference import NudgedCopy, OwnReference, overlook_jumps
from .ties import Tied, Ties, excuse_first_pulls, index_tolerance, least_leading_index, merge_ties, ties

PERTURBATION = 1e-12
# Programs stop their search for Tsallis-INF's weights well short of the last digit.
PERTURBATION_OF_A_SEARCH = 1e-8
BUDGET_TIE = 1e-9
# A rarer arm's estimate is so large that the reference could overflow; the choice still counts.
_LEAST_CHANCE_FED = 1e-9
_WANTED = frozenset({"probabilities", "index", "budgets", "base"})


def learner_of(policy: CompiledPolicy) -> CompiledPolicy:
    return policy.base if isinstance(policy, SafePlay) else policy


def learning_rate(policy: CompiledPolicy) -> float | None:
    """The least eta that exponential weights use before the horizon; None for other policies."""
    learner = learner_of(policy)
    setting = learner.setting
    eta = None if isinstance(learner, IndexPolicy | OwnReference | TsallisInf) else setting.params.get("eta")
    return None if eta is None else float(np.min(eta(setting.horizon) if callable(eta) else eta)) or None


class BudgetGuard(NamedTuple):
    """Safe-Play's test in this round. Without Safe-Play the budget is infinite."""

    follows: NDArray[np.bool_]
    budget: Floats


class ChoiceTest(NamedTuple):
    """`expected` holds chances, or else 1 for each arm that is allowed. `perturbed` holds a second copy's.

    Where the chances are shares among the choice and some draws of the reference, `draws` is their number.
    """

    expected: Floats
    perturbed: Floats
    ties: Ties
    guard: BudgetGuard
    indices: Floats
    leaders_budget: Floats
    deterministic: int
    draws: int
    scale: float
    followed: Floats
    judged: Floats
    history: History
    counts: Counts
    witness: Snapshot


@dataclass(frozen=True)
class ReferenceMonitor:
    """The reference as a monitor. It records `judged`, the choices tested, and `events`' and `history`'s data."""

    policy: CompiledPolicy
    last_rounds: list[int]
    wants: ClassVar[tuple[str, ...]] = ()

    @property
    def runs_user_code(self) -> bool:
        return isinstance(self.policy, OwnReference)

    def attach(self, block: Block) -> None:
        self.attach_test(block)

    def attach_test(self, block: Block) -> ChoiceTest:
        copies: list[Arms] = []
        outer, inner = self._attach_copy(block, copies)
        scale = max(1.0, self.policy.setting.sigma)
        index = inner.exposed.get("index", inner.exposed.get("upper", block.per_arm(np.nan)))
        leaders_budget, tied, draws = block.per_run(initial=np.inf), Tied.NONE, 0
        if self.policy.deterministic:
            budgets, expected = inner.exposed.get("budgets", block.per_arm(np.inf)), block.scratch(block.arms)
            tolerance = index_tolerance(learner_of(self.policy).formula)
            block.on(
                "choose", _allow, AllowedArms(index, tolerance, budgets, inner.now.arm, scale, expected, leaders_budget)
            )
            perturbed = expected
        elif "probabilities" in inner.exposed:
            expected = inner.exposed["probabilities"]
            perturbed = self._perturbed(block, copies, expected)
            tied = Tied.LEADERS if "index" in inner.exposed else Tied.NONE
        else:
            while len(copies) < (COPIES_PLAIN if self.policy.plain else COPIES_COMPILED):
                self._attach_copy(block, copies)
            expected = perturbed = shares_of_draws(block, copies)
            tied, draws = Tied.UNTRIED, len(copies)
        groups = ties(block, Tied.EQUAL_AVERAGES if self.runs_user_code else tied, index, inner.now.arm)

        budget = outer.exposed.get("tested_budget", block.per_run(initial=np.inf))
        guard = BudgetGuard(outer.exposed.get("follows_base", block.now.active), budget)
        if "account" in outer.exposed:
            block.on("choose", _read_budget, BudgetReading(outer.exposed["account"], guard.budget))
        kept, followed, judged = history(block), block.per_run(initial=1), block.per_run()
        tests = followed, judged, kept, counts(block, self.last_rounds), snapshot(block, kept)
        deterministic = int(self.policy.deterministic)
        test = ChoiceTest(
            expected, perturbed, groups, guard, index, leaders_budget, deterministic, draws, scale, *tests
        )
        block.on("choose", _test_choice, test)
        for arms in copies:
            block.on("choose", _feed, (arms, followed))
        block.record("judged", judged)
        return test

    def _perturbed(self, block: Block, copies: list[Arms], exact: Floats) -> Floats:
        """The probabilities of a copy that is off by a little more than rounding, if the rule can amplify that."""
        eta = learning_rate(self.policy)
        if not (eta or isinstance(learner_of(self.policy), TsallisInf | OwnReference)):
            return exact
        second = self._attach_copy(block, copies, nudged=True)[1]
        perturbed: Floats = second.exposed["probabilities"]
        if self.runs_user_code:
            block.on("choose", overlook_jumps, NudgedCopy(exact, perturbed, block.per_run(), SLACK))
        elif "weights" in second.exposed:
            block.on("update", _perturb_weights, (second.exposed["weights"], block.stream("perturbation")))
        else:
            losses = second.exposed["losses"].reshape(-1, block.runs)
            size = PERTURBATION / eta if eta else PERTURBATION_OF_A_SEARCH
            block.on("update", _perturb, Perturbation(losses, size, block.stream("perturbation")))
        return perturbed

    def _attach_copy(self, block: Block, copies: list[Arms], nudged: bool = False) -> tuple[Block, Block]:
        """The block as the policy sees it, and as the part that learns does: the same, except in Safe-Play."""
        outer, policy = block.for_wrapped_policy(arm=block.scratch(dtype=np.uint32)), self.policy
        outer.wanted = _WANTED
        if isinstance(policy, OwnReference):
            policy = replace(policy, role=f"reference {len(copies)}", nudged=nudged)
        policy.attach(outer)
        inner = outer.exposed.get("base", outer)
        copies.append(inner.now.arm)
        return outer, inner


@kernel
def _budget_tie(t: int, scale: float) -> float:
    """A plain running sum of t numbers can be off by t² units of rounding."""
    return max(BUDGET_TIE, 2.0**-53 * t * t * scale)


class AllowedArms(NamedTuple):
    """A deterministic policy's `indices`, NaN if it has none, and the `budgets` to test if each arm were the leader."""

    indices: Floats
    tolerance: float
    budgets: Floats
    own_arm: Arms
    scale: float
    allowed: Floats
    leaders_budget: Floats


@kernel
def _allow(state: AllowedArms, now: Now) -> None:
    tie = _budget_tie(now.t, state.scale)
    for run in range(now.runs):
        for arm in range(now.arms):
            state.allowed[arm, run] = 0.0
        least = least_leading_index(state.indices, run, state.tolerance)
        for arm in range(now.arms - 1, -1, -1):
            if state.indices[arm, run] >= least:
                # A budget of NaN is 0 × infinity, which may be read either way.
                budget = state.leaders_budget[run] = state.budgets[arm, run]
                if not budget < -tie:
                    state.allowed[arm, run] = 1.0
                if not budget > tie:
                    state.allowed[0, run] = 1.0
        if least == -math.inf:
            state.allowed[state.own_arm[run], run] = 1.0


class BudgetReading(NamedTuple):
    account: Account
    budget: Floats


@kernel
def _read_budget(state: BudgetReading, now: Now) -> None:
    for run in range(now.runs):
        state.budget[run] = spare(state.account, run, now.t)


class Perturbation(NamedTuple):
    losses: Floats
    size: float
    stream: Stream


@kernel
def _perturb(state: Perturbation, now: Now) -> None:
    # In every round, as rounding is: a single nudge could die away before the stretch that amplifies it.
    for row in range(len(state.losses)):
        for run in range(now.runs):
            state.losses[row, run] += state.size if uniform(state.stream, run) < 0.5 else -state.size


@kernel
def _perturb_weights(state: tuple[Floats, Stream], now: Now) -> None:
    weights, stream = state
    for arm in range(now.arms):
        for run in range(now.runs):
            weights[arm, run] *= 1 + (PERTURBATION if uniform(stream, run) < 0.5 else -PERTURBATION)


@kernel
def _test_choice(state: ChoiceTest, now: Now) -> None:
    groups, tie = state.ties, _budget_tie(now.t, state.scale)
    for run in range(now.runs):
        if not state.followed[run]:
            continue
        state.followed[run] = 0.0
        played, follows, tied = int(now.arm[run]), state.guard.follows[run], abs(state.guard.budget[run]) <= tie
        # Arm 0 at a tie does not show whether Safe-Play's base was asked, and so whether it learns.
        if (tied and (played == 0 or not follows)) or _have_diverged(state.expected, state.perturbed, run):
            continue
        if follows and excuse_first_pulls(groups, state.history, state.expected, run):
            state.followed[run] = 1.0
            continue
        merge_ties(groups, state.history, state.expected, run)
        group = groups.group[played, run]
        chance = groups.chances[group, run] if follows else (1.0 if played == 0 else 0.0)
        certain = state.deterministic or not follows
        state.judged[run] += 1
        if not certain and not tied:
            count_choice(state.counts, state.history, groups.chances, group, run, now.t)
        if certain and chance == 0:
            _keep_witness(state, played, run, now.t)
        # Either copy may be the one that finds the arm too rare.
        lower = max(0.0, state.expected[played, run] - state.perturbed[played, run]) if follows else 0.0
        state.followed[run] = chance - lower >= _LEAST_CHANCE_FED


@kernel
def _feed(state: tuple[Arms, Floats], now: Now) -> None:
    """A run that is no longer followed is left to itself: the reference learns from its own arm there."""
    arms, followed = state
    for run in range(now.runs):
        if followed[run]:
            arms[run] = now.arm[run]


@kernel
def _have_diverged(first: Floats, second: Floats, run: int) -> bool:
    distance = 0.0
    for arm in range(len(first)):
        distance += abs(first[arm, run] - second[arm, run])
    return not distance < SLACK


@kernel
def _keep_witness(state: ChoiceTest, played: int, run: int, t: int) -> None:
    witness, guarded = state.witness, state.guard.budget[run] < math.inf
    witness.round[run], witness.played[run] = t, played
    witness.budget[run] = state.guard.budget[run] if guarded else state.leaders_budget[run]
    copy_run(state.history.whole, witness.history, run)
    copy_run(state.indices, witness.indices, run)
    for arm in range(len(witness.expected)):
        forced = 1.0 if arm == 0 else 0.0
        witness.expected[arm, run] = state.expected[arm, run] if state.guard.follows[run] else forced
