"""The runner of trials, which counts their work, keeps the time, and gives each a fresh seed."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...algorithms.engine.engine import Engine
from ...algorithms.engine.kernels import Floats
from ...algorithms.engine.threads import OutOfTime
from ...bounds.errors import AssumptionError, BoundaryError, InputError, UserCodeError
from ...bounds.replay import command, command_text
from ..checks.base import Check
from ..checks.rates import RateCheck
from ..experiment import Experiment
from ..output.progress import Meter
from ..spaces.parameters import Point
from ..spaces.query import TheoremQuery
from ..spaces.space import HORIZON
from ..tilting.sampler import TiltedSampler
from .cost_model import BUILDING, STARTING, CostModel
from .neighbourhood import Neighbourhood
from .trials import Candidate, TiltedTrial, Trial

_SEEDS_APART = 10**6
_SURELY_COMPILING = 0.25
_WARM_UP = 3
_VERY_SLOW = 50


class TrialRunner:
    """The maker and player of trials.

    No job is begun that would take the work past `most_work`. The clock steers only very slow policies.
    """

    def __init__(self, query: TheoremQuery, engine: Engine, seed: int) -> None:
        self.query, self.neighbourhood, self.engine = query, Neighbourhood(query), engine
        self.deadline, self._last_seed = math.inf, seed * _SEEDS_APART
        self.work, self.instances, self.runs, self.rounds, self.longest_horizon = 0.0, 0, 0, 0, 0
        self.tilted_deltas: list[float] = []
        """The δ of each instance that got tilted runs."""
        self.cut_short: Counter[str] = Counter()
        """For each claim, the instances on which the horizon left runs undecided."""
        self.most_work, self.held_back_a_job = math.inf, False
        self._cost_model: CostModel | None = None
        self.first_refusal: InputError | None = None
        self.is_shrinking = False
        self._played_work = self._played_seconds = 0.0

    @property
    def cost_model(self) -> CostModel:
        """The first trial's, which lets the search plan; whether runs call Python is as in the latest trial."""
        assert self._cost_model
        return self._cost_model

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.time()

    @property
    def _pace(self) -> float:
        """The seconds that a unit of work has taken."""
        return self._played_seconds / (self._played_work + STARTING)

    def start(self, seconds: float, first: Trial) -> None:
        self.deadline = time.time() + seconds
        self.probe_noise(first)

    def show_seconds(self, meter: Meter, seconds: float) -> None:
        """Make the meter count the seconds used, and not the runs."""
        shown = 0.0

        def report(runs: float) -> None:
            nonlocal shown
            used = min(seconds, max(shown, seconds - self.seconds_left))
            meter.advance(used - shown)
            shown = used

        meter.expect(math.ceil(seconds))
        self.engine.report = report

    def fits(self, work: float) -> bool:
        if self.work + work > self.most_work:
            self.held_back_a_job = True
            return False
        return self._pace <= _VERY_SLOW or work * self._pace < self.seconds_left

    @contextmanager
    def further_work(self, work: float) -> Iterator[None]:
        """Allow this much meanwhile. What was left before is left afterwards, unless the time runs out."""
        left, self.most_work = self.most_work - self.work, self.work + work
        yield
        self.most_work = self.work + left

    @property
    def job_scale(self) -> float:
        """A factor on the size of jobs. It is 1, but for a user's code at first, and for good if that is very slow."""
        if not self.cost_model.plain_python:
            return 1.0
        return min(1, 2 ** min(0, self.instances - _WARM_UP), _VERY_SLOW / max(_VERY_SLOW, self._pace)) ** 2

    def candidate(self, point: Point, tilted: bool = False) -> Candidate | None:
        """None if the theorem does not cover the instance."""
        if self.seconds_left < 0:
            raise OutOfTime
        if self.engine.report:
            self.engine.report(0)
        self.work += BUILDING
        try:
            options = self.neighbourhood.options(point)
            applied = self.query.applied(options)
            open_claims = self.query.open_claims(applied)
        except InputError as refusal:
            # Passing over it would leave a claim unrefuted where it was never tested.
            if isinstance(refusal, BoundaryError) and not self.is_shrinking:
                raise
            self.first_refusal = self.first_refusal or refusal
            return None
        return Candidate(point, options, applied, open_claims, tilted)

    def longest_within(self, work: float, point: Point) -> Point:
        """The point at the longest horizon at which this work pays for a first look, unless the horizon is held."""
        within = (n for n in HORIZON.values if self.cost_model.least_work({**point, "horizon": n}) <= work)
        return self.query.space.point({**point, "horizon": max(within, default=1)})

    def fresh_seed(self) -> int:
        self._last_seed = (self._last_seed + 1) % 2**64
        return self._last_seed

    def trial(self, candidate: Candidate, claim: str | None = None, seed: int | None = None) -> Trial | None:
        """An experiment with no runs yet, on one claim or all; a tilted candidate needs the claim.

        None if the policy is not defined on the instance, or if its runs are to be tilted and cannot be.
        """
        keywords = {**self.query.asked, **candidate.options, **({"claim": claim} if claim else {})}
        try:
            experiment = self._compiled(keywords, self.fresh_seed() if seed is None else seed)
        except InputError as refusal:
            self.first_refusal = self.first_refusal or refusal
            return None
        with self._compiling():
            sampler = _compiled_sampler(experiment) if candidate.is_tilted else None
        own = CostModel.of(experiment.jobs, self.query.theorem.game.is_stochastic)
        self._cost_model = replace(self._cost_model or own, plain_python=own.plain_python)
        # What can be checked may differ between instances: rounding swamps coverage only at some sizes.
        checked = {check.claim.name for check in experiment.checks}
        candidate = replace(candidate, open_claims=candidate.open_claims & checked)
        cost = self.cost_model.cost_on(experiment.instance, candidate.is_tilted)
        if candidate.is_tilted:
            return TiltedTrial(candidate, experiment, cost, sampler=sampler) if sampler else None
        return Trial(candidate, experiment, cost)

    def reference(self, candidate: Candidate, claim: str, runs: int) -> Check | None:
        """The claim's check after runs of the theorem's own policy, or None if that cannot play the instance."""
        keywords = self.query.for_its_own_policy({**self.query.asked, **candidate.options, "claim": claim})
        try:
            experiment = self._compiled(keywords, self.fresh_seed())
        except InputError:
            return None
        cost = CostModel.of(experiment.jobs, self.cost_model.is_stochastic).cost_on(experiment.instance)
        runs = max(cost.fewest_runs, min(runs, cost.runs_for(self.cost_model.least_work(candidate.point))))
        with naming_the_instance(Trial(candidate, experiment, cost), runs):
            experiment.run_until(runs, self.engine, self.deadline)
        self.work += STARTING + cost(runs)
        return experiment.checks[0]

    def _compiled(self, keywords: dict[str, Any], seed: int) -> Experiment:
        self.work += BUILDING
        with self._compiling():
            experiment = Experiment(self.query.named, **keywords, seed=seed)
            for job in experiment.jobs:
                job.compile()
        if experiment.noise_audit:
            # The probe costs more than most trials do, so the search asks for it where a verdict rests on it.
            experiment.noise_audit.probes_first = False
        return experiment

    @contextmanager
    def _compiling(self) -> Iterator[None]:
        """As in `verify`, compiling does not count against the seconds."""
        started, started_computing = time.time(), time.thread_time()
        yield
        if time.thread_time() - started_computing > _SURELY_COMPILING:
            self.deadline += time.time() - started

    def run(self, trial: Trial, runs: int) -> None:
        """Bring the trial to this many runs."""
        before, started = trial.played, time.time()
        if self.seconds_left < 0:
            raise OutOfTime
        try:
            with naming_the_instance(trial, runs):
                trial.run_until(runs, self.engine, self.deadline)
        finally:
            if made := trial.played - before:
                self._count(trial, made, time.time() - started)

    def regret_paths(self, trial: Trial, claim: str, runs: range, checkpoints: Sequence[int]) -> Floats:
        """Checkpoints × runs. The runs end at the last checkpoint, and the trial's checks never see them."""
        (job,), path, started = trial.experiment.jobs, trial.check(claim).metrics[0].path, time.time()
        assert path
        if self.seconds_left < 0:
            raise OutOfTime
        with naming_the_instance(trial, runs.stop):
            batch = self.engine.play(job, runs.start, len(runs), checkpoints, self.deadline)
        work = self.cost_model.cost_at({**trial.candidate.point, "horizon": checkpoints[-1]})(len(runs))
        self._count_runs(len(runs), checkpoints[-1], work, time.time() - started)
        return path(batch)

    def probe_noise(self, trial: Trial) -> None:
        if audit := trial.experiment.noise_audit:
            with naming_the_instance(trial, max(1, trial.runs)):
                audit.probe(self.engine.patience)

    def _count_runs(self, runs: int, horizon: int, work: float, seconds: float) -> None:
        self.work += STARTING + work
        self._played_work, self._played_seconds = self._played_work + work, self._played_seconds + seconds
        self.runs, self.rounds = self.runs + runs, self.rounds + runs * horizon
        self.longest_horizon = max(self.longest_horizon, horizon)

    def _count(self, trial: Trial, made: int, seconds: float) -> None:
        experiment, work, is_new = trial.experiment, trial.cost.without_pilots(made), made == trial.played
        self._count_runs(made * len(experiment.jobs), experiment.instance.horizon, work, seconds)
        self.instances += is_new
        self.tilted_deltas += [experiment.instance.delta] * (is_new and trial.candidate.is_tilted)
        open_checks = [check for check in experiment.checks if check.claim.name in trial.candidate.open_claims]
        if is_new:
            self.cut_short.update(check.claim.name for check in open_checks if check.unfinished_runs)
        trial.ratios = {check.claim.name: trial.tightness(check) for check in open_checks}


def _compiled_sampler(experiment: Experiment) -> TiltedSampler | None:
    (check,) = experiment.checks
    assert isinstance(check, RateCheck)
    if (sampler := TiltedSampler(experiment, check)).obstacle:
        return None
    sampler.compile()
    return sampler


@contextmanager
def naming_the_instance(trial: Trial, runs: int) -> Iterator[None]:
    """Add the instance to an error in a user's code, since the user did not choose it."""
    try:
        yield
    except (UserCodeError, AssumptionError) as fault:
        replay = command(trial.experiment.arguments(), trial.candidate.sampling, runs=runs)
        again = f"\nTo see it again:\n  {command_text(replay)}" if replay else ""
        raise type(fault)(f"{fault}\nThe instance: {trial.experiment.instance}.{again}") from fault.__cause__
