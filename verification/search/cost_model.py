"""The cost model: work, counted in nominal seconds.

The search shares out work and not time, so a seed fixes its course.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...algorithms.engine.job import Job
from ...bounds.instance.instance import Instance
from ..spaces.parameters import Point

BUILDING = 0.002
"""Checking an instance against the theorem, and again setting up its experiment."""
STARTING = 0.003
"""Starting any number of runs."""

_RUNS_IN_STEP = 128
_COMPILED_EFFORT, _PLAIN_EFFORT, _OVERFLOW_RUN = 30.0, 15.0, 5.0
_TILTED_RUNS, _PLAIN_TILTED_RUNS = 1000, 256
_PILOT_RUNS, _PILOT_RUNS_FOR_AN_ARM = 1500, 500


@dataclass(frozen=True)
class RunCost:
    """The work of some runs on one instance. They move in blocks, so there is a cost for each block and each run."""

    of_block: float
    of_run: float
    fewest_runs: int
    """Those of a first look."""
    pilot_runs: int = 0
    """A forecast of those that come before any tilted runs."""

    def __call__(self, runs: int) -> float:
        return self.without_pilots(runs + self.pilot_runs)

    def without_pilots(self, runs: int) -> float:
        return self.of_block * math.ceil(runs / _RUNS_IN_STEP) + self.of_run * runs

    def runs_for(self, work: float) -> int:
        return int((work - self.of_block) / (self.of_run + self.of_block / _RUNS_IN_STEP)) - self.pilot_runs


@dataclass(frozen=True)
class CostModel:
    """What runs cost, from the sizes of their instance.

    `every_arm`: each round draws all arms' rewards. `family`: there is a job for each arm.
    """

    plain_python: bool
    every_arm: bool
    family: bool
    is_stochastic: bool

    @classmethod
    def of(cls, jobs: Sequence[Job], is_stochastic: bool) -> "CostModel":
        every_arm = any("rewards" in monitor.wants for monitor in jobs[0].monitors)
        return cls(jobs[0].footprint.calls_python, every_arm, len(jobs) > 1, is_stochastic)

    def _cost(
        self, horizon: int, arms: int, experts: int, contexts: int, dimension: int, sets: int, *, tilted: bool
    ) -> RunCost:
        block, start = 100 + 3 * arms + experts * (5 + arms), 50 + 10 * arms * contexts
        run = 8 + arms * (3 if self.every_arm else 0.7) + experts * (3 + arms / 25)
        products = dimension * (arms + dimension) * (1 + dimension / 4 * (sets > 1))
        block, run = block + round(5 * products), run + 3 * dimension + products / 2
        if tilted:
            # Each run is weighed under every component of the mixture, whose number grows with the arms.
            run, start = 2 * run + self.every_arm * 16 * arms, start + 6000 + 1000 * arms
        if self.plain_python:
            run += 3000 * (4 + arms) * (dimension > 0)
            block, run, start = block + 6000, run + 6000 + 100 * arms + experts * (100 + 2 * arms), start + 50_000
        scale = 1e-9 * (arms if self.family else 1)
        tables = 300 * arms * (experts + contexts)
        costs = scale * (horizon * block + tables), scale * (horizon * run + start)
        if not tilted:
            return RunCost(*costs, self.fewest_runs)
        pilot_runs = max(_PILOT_RUNS, _PILOT_RUNS_FOR_AN_ARM * arms * (1 + 2 * self.every_arm))
        return RunCost(*costs, _PLAIN_TILTED_RUNS if self.plain_python else _TILTED_RUNS, pilot_runs)

    def cost_on(self, instance: Instance, tilted: bool = False) -> RunCost:
        experts, contexts = (side.count if side else 0 for side in (instance.experts, instance.contexts))
        sets, _, dimension = instance.linear.actions.shape if instance.linear else (0, 0, 0)
        return self._cost(instance.horizon, instance.arms, experts, contexts, dimension, sets, tilted=tilted)

    def cost_at(self, point: Point, tilted: bool = False) -> RunCost:
        sizes = (point.get(name, 0) for name in ("experts", "contexts", "dimension", "action sets"))
        return self._cost(point["horizon"], point.get("arms", 1), *sizes, tilted=tilted)

    def least_work(self, point: Point, runs: float = 0) -> float:
        """That of a first look, or of this many runs if they are more."""
        return self.cost_at(point)(max(self.fewest_runs, int(runs)))

    @property
    def effort(self) -> float:
        """The work that `unrefuted` needs. Plain policies get less, since many are slower than modelled.

        Against an adversary they get some more, so that the run in which weights overflow leaves work for the rest.
        """
        return _PLAIN_EFFORT + _OVERFLOW_RUN * (not self.is_stochastic) if self.plain_python else _COMPILED_EFFORT

    @property
    def fewest_runs(self) -> int:
        return 1 if self.plain_python else 8
