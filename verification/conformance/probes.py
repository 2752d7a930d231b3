"""The instances on which a policy is compared with the reference. Each is fixed by the seed and its number.

They vary all that a rule can depend on, and are mostly short: a fault shows as soon as its effect does, and
exponential weights can be followed only until rounding has been amplified. A few are long, for what goes wrong late.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ...algorithms.policies.base import CompiledPolicy
from ...algorithms.policies.exp3_auer import Exp3Auer
from ...bounds.errors import InputError
from ...bounds.instance.instance import Instance
from ...bounds.instance.noise import Noise
from ...bounds.instance.rewards import Oblivious
from ...bounds.instance.values import spelled
from ..instances import instance_from, with_data_read
from ..spaces.noise import BoundedStochasticNoise
from ..spaces.parameters import Keywords, Point
from ..spaces.registry import declared_parts, space_of
from ..spaces.space import InstanceSpace
from .own_reference import OwnReference
from .probe_choices import LooseSigma, ProbeChoices
from .reference import Reference
from .reference_monitor import learner_of, learning_rate

FIRST_STAGE, MIDDLE_STAGE, LONG_STAGE = range(3)
COMPARED_IN_DISTRIBUTION = 2
"""The most LOSING probes that a policy gets."""
_ATTEMPTS, _DRAWS_OF_CONSTANTS = 8, 20
_ARMS = (2, 3, 4, 2, 5, 3, 9, 2, 3, 17, 6)
_LONGEST = 2_400_000
_AMPLIFICATION_EARLY, _AMPLIFICATION_LATE = 2, 12
_ONE_SWITCH = {"source": "switching", "phases": 2, "gap": 1, "growth": 2, "noise": "none"}
_FOUR_SWITCHES = {"source": "switching", "phases": 5, "gap": 0.8, "growth": 1, "noise": "none"}
_SMALL_REWARDS = {"profile": "one best", "mean": 0.0, "gap": 0.02, "delta": 0.7}

Found = TypeVar("Found")


class Regime(Enum):
    """The kind of rewards that a probe has."""

    VARIED = "any rewards"
    CLOSE = "means so close that every arm is played to the end"
    SCARCE = "close means, and an alpha so small that the budget binds to the end"
    LOSING = "every arm loses nearly always, so that weights underflow"
    RESTING = "no arm loses between an early and a late stretch, so that a run can be followed to its end"


# exp() overflows past 710 and underflows past 745. The rest leaves rounds in which to see what follows.
_EXPONENT_TO_REACH = {Regime.RESTING: 730, Regime.LOSING: 870}


@dataclass(frozen=True)
class ProbeDesign:
    """The sizes and the kind of a probe.

    It is first played in `stage`, for `rounds` rounds of a horizon that may be longer. With no `rounds`, it is as long
    as the weights need to leave the range of floating point. `values` are held in place of any others. It gets
    this `share` of a stage's runs.
    """

    stage: int
    rounds: int | None
    arms: int
    horizon: int | None = None
    regime: Regime = Regime.VARIED
    values: Point = field(default_factory=dict)
    share: float = 1.0


@dataclass(frozen=True)
class Probe:
    """An instance, the rounds of it that are played, and the values there of the constants that the policy takes."""

    number: int
    design: ProbeDesign
    instance: Instance
    rounds: int
    constants: Mapping[str, float]

    def __str__(self) -> str:
        return "; ".join([str(self.instance), *(f"{name} {spelled(value)}" for name, value in self.constants.items())])


def designs(policy: CompiledPolicy) -> list[ProbeDesign]:
    # Without a budget to break, a wrong index shows in most runs. A user's class plays three times in every round.
    needs_few = isinstance(policy, OwnReference) or (policy.deterministic and policy.setting.alpha is None)
    return [replace(design, share=0.25) if needs_few else design for design in _designs(policy)]


def _designs(policy: CompiledPolicy) -> list[ProbeDesign]:
    # A deterministic policy gives itself away in one run, so it gets more instances and fewer runs of each.
    lengths = np.geomspace(12, 3000, 80) if policy.deterministic else np.geomspace(8, 1500, 33)
    short = [ProbeDesign(FIRST_STAGE, round(n), _ARMS[place % len(_ARMS)]) for place, n in enumerate(lengths)]
    short += [
        ProbeDesign(FIRST_STAGE, 500, 70),
        *(ProbeDesign(FIRST_STAGE, 2000, 3, horizon) for horizon in (10**4, 10**6)),
    ]
    middle = [ProbeDesign(MIDDLE_STAGE, 3000, 260), ProbeDesign(MIDDLE_STAGE, 10_000, 3, 10**7)]
    middle += [ProbeDesign(MIDDLE_STAGE, rounds, arms) for rounds, arms in ((6000, 5), (10_000, 2), (20_000, 3))]
    if policy.setting.dimension:
        # A round of linear algebra in Python is slow, so the runs are shorter.
        middle = [ProbeDesign(MIDDLE_STAGE, 300, 260), ProbeDesign(MIDDLE_STAGE, 8000, 4, regime=Regime.SCARCE)]
        return [*short, *middle, ProbeDesign(LONG_STAGE, 70_000, 3, regime=Regime.CLOSE)]
    if learning_rate(policy) is None:
        middle += [ProbeDesign(MIDDLE_STAGE, rounds, 4, regime=Regime.SCARCE) for rounds in (8000, 40_000)]
        middle += [ProbeDesign(MIDDLE_STAGE, rounds, 3, regime=Regime.CLOSE) for rounds in (20_000, 80_000)]
        if policy.setting.alpha is None:
            # Long enough for an arm's pulls to pass 16 bits.
            return [*short, *middle, ProbeDesign(LONG_STAGE, 150_000, 2, regime=Regime.CLOSE)]
        long = [
            ProbeDesign(LONG_STAGE, 300_000, 3, regime=Regime.SCARCE),
            ProbeDesign(LONG_STAGE, 1_100_000, 3, regime=Regime.CLOSE),
        ]
        return [*short, *middle, *long]
    middle += [ProbeDesign(MIDDLE_STAGE, 50_000, 3, regime=Regime.LOSING)]
    middle += [ProbeDesign(MIDDLE_STAGE, rounds, 3, regime=Regime.RESTING) for rounds in (15_000, 120_000)]
    # A wrong rate shows most while the weights move from one arm to another.
    middle += [ProbeDesign(MIDDLE_STAGE, rounds, 3, values=_ONE_SWITCH) for rounds in (150, 4000)]
    long = [ProbeDesign(LONG_STAGE, None, 3, regime=regime) for regime in (Regime.LOSING, Regime.RESTING)]
    if isinstance(learner_of(policy), Exp3Auer):
        # Its weights only grow, and at a rate that does not fall with the horizon.
        long = [long[1]]
    elif "beta" in learner_of(policy).setting.params:
        # Exp3.P's weights only grow, and it does not amplify rounding. It even corrects a wrong rate, the faster
        # the larger the rewards are, so that shows best where they and beta are small.
        small = ProbeDesign(LONG_STAGE, 400_000, 3, regime=Regime.CLOSE, values=_SMALL_REWARDS)
        long = [long[1], small, ProbeDesign(LONG_STAGE, 200_000, 3, values=_FOUR_SWITCHES)]
    return [*short, *middle, *long]


class Probes:
    """The probes for one reference, policy and seed. `fixed` are the options that the user gave, which are checked.

    `varied` has the defaults of those of the reference's constants that the policy takes. The others stay at theirs.
    """

    def __init__(self, reference: Reference, policy: Any, fixed: Mapping[str, Any], seed: int) -> None:
        self.reference, self.seed, self.reading = reference, seed, reference.reading
        self.fixed = {name: value for name, value in with_data_read(fixed).items() if value is not None}
        # Nothing tells which rewards a user's rule is made for, and every rule can play those in [0, 1].
        in_unit_range = not (reference.is_built_in or self.fixed.keys() & {"noise", "sigma", "rewards", "adversary"})
        if in_unit_range:
            self.reading = replace(self.reading, default_noise="bernoulli")
        self.usual = instance_from(self.fixed, self.reading)
        if "noise" in self.fixed:
            reference.check_noise(self.usual)
        self._declared = declared_parts(reference.theorem) if reference.theorem else []
        self._declared += [BoundedStochasticNoise] * in_unit_range
        player = self._anywhere(reference.player)
        self.designs = designs(player.policy)
        self.varied = self._anywhere(partial(reference.constants_taken_by, policy))
        if player.uses("sigma") and "sigma" not in {*self.fixed, *self._space(reference).parameters}:
            tested = self._anywhere(lambda instance: reference.tested_player(policy, instance, self.varied))
            self._declared += [LooseSigma] * tested.uses("sigma")

    def _space(self, reference: Reference) -> InstanceSpace:
        return space_of(self.reading, self._declared, self.fixed, self.usual, dict(reference.params))

    def _anywhere(self, find: Callable[[Instance], Found]) -> Found:
        try:
            return find(self.usual)
        except InputError:
            # What is held fixed may suit only other horizons or other arms than the usual ones.
            if probe := self._find(0, ProbeDesign(FIRST_STAGE, 10**6, 2), {}, lambda probe: find(probe.instance)):
                return find(probe.instance)
            raise

    def probe(self, number: int, accept: Callable[[Probe], Any]) -> Probe | None:
        """The first draw on which `accept` raises no InputError. With what is held fixed, there may be none."""
        design, choices = self.designs[number], ProbeChoices(f"{self.seed} {number} constants")
        # Their random numbers are their own, so that giving their values with --param leaves the probe as it is.
        # The longer probes are designed for the defaults.
        draws = (choices.constants(self.varied) for _ in range(_DRAWS_OF_CONSTANTS * (design.stage == FIRST_STAGE)))
        return self._find(number, design, next(filter(self.reference.admits, draws), self.varied), accept)

    def _find(
        self, number: int, design: ProbeDesign, constants: Mapping[str, float], accept: Callable[[Probe], Any]
    ) -> Probe | None:
        choices, space = ProbeChoices(f"{self.seed} {number}"), self._space(self.reference.at(constants))
        for attempt in range(_ATTEMPTS):
            try:
                # Some tunings exist only from a certain horizon on.
                instance, rounds = self._draw(space, design, choices, stretch=3 ** max(0, attempt - 2))
                accept(probe := Probe(number, design, instance, rounds, constants))
            except InputError:
                continue
            return probe
        return None

    def _draw(
        self, space: InstanceSpace, design: ProbeDesign, choices: ProbeChoices, stretch: int
    ) -> tuple[Instance, int]:
        point = space.draw(choices, {"horizon": 10_000, **self._values_for(space, design, choices), **design.values})
        rounds = design.rounds or self._rounds_to_reach(_EXPONENT_TO_REACH[design.regime], space.options(point))
        point = space.point({**point, "horizon": (design.horizon or rounds) * stretch})
        instance = instance_from(space.options(point, choices), self.reading)
        rounds = min(rounds, instance.horizon)
        if design.regime is Regime.RESTING and not space.held.keys() & {"source", "noise"}:
            instance = _resting(instance, rounds, learning_rate(self.reference.player(instance).policy) or 1)
        return instance, rounds

    def _values_for(self, space: InstanceSpace, design: ProbeDesign, choices: ProbeChoices) -> Point:
        """The values that the design's sizes and regime set. The rest are drawn."""
        values: Keywords = {"arms": design.arms}
        if design.rounds and design.rounds < 20:
            # Some variants are undefined at a large delta. A policy that follows one should be named before it raises.
            values["delta"] = choices.within(1e-6, 0.1)
        if design.regime is Regime.VARIED:
            return values
        values |= {"source": "means", "profile": "even steps", "best by context": "moving", "advice": "fixed"}
        values |= {"noise": space.parameters["noise"].simplest, "sigma": choices.within(0.4, 0.9)}
        values |= {"contexts": 1 if design.rounds is None else 2, "context order": "rotation", "experts": 6}
        if design.regime is Regime.RESTING:
            return values | {"default mean": 1.0, "default rank": "its own"}
        if design.regime is Regime.LOSING:
            # The best arm is neither the first nor the last, where a draw from broken weights tends to land.
            values |= {"default mean": 0.021, "default rank": "its own"}
            return values | {"mean": 0.0, "gap": 0.08, "best place": "second"}
        alpha = choices.within(0.002, 0.02) if design.regime is Regime.SCARCE else choices.within(0.1, 0.5)
        return values | {"mean": 0.6, "gap": choices.within(0.002, 0.006), "default rank": "worst", "alpha": alpha}

    def _rounds_to_reach(self, exponent: float, options: dict[str, Any]) -> int:
        """Every theorem's eta falls as 1/sqrt(n). Each context has weights of its own."""
        instance = instance_from(options, self.reading)
        eta = learning_rate(self.reference.player(instance).policy) or 1
        eta /= instance.contexts.count if instance.contexts else 1
        held = "horizon" in self.fixed or "eta" in self.reference.params or not self.reference.theorem
        rounds = exponent / eta if held else (exponent / eta) ** 2 / instance.horizon
        return int(min(_LONGEST, 10_000 * math.ceil(rounds / 10_000)))


def _resting(instance: Instance, rounds: int, eta: float) -> Instance:
    """The instance with RESTING rewards. Rounding grows by about exp(eta × total loss), and so not without losses."""
    assert isinstance(instance.rewards, Oblivious)
    early = np.resize([1, 0.6, 0.2], instance.arms)
    means = np.array([early, np.ones_like(early), np.roll(early, 1)])
    if instance.rewards.constant_default:
        means[:, 0] = instance.default_mean
    first, last = (math.ceil(min(rounds / 4, size / eta)) for size in (_AMPLIFICATION_EARLY, _AMPLIFICATION_LATE))
    last_rounds = np.array([first, rounds - last, instance.horizon])
    rewards = Oblivious(means, last_rounds, Noise(), instance.rewards.constant_default)
    options = {"means": means, "through_rounds": last_rounds}
    return replace(instance, rewards=rewards, options={**options, **instance.options, **options})
