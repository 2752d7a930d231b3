"""The jobs that play one claim's runs under a mixture, and the mixture that they start from."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count

from ...algorithms.engine.engine import PATIENCE, Batch, Engine
from ...algorithms.engine.job import Job
from ...algorithms.engine.threads import Watchdog, play_start
from ...algorithms.tilting.mixture import Mixture
from ...algorithms.tilting.sources import NO_SOURCES, sources_of
from ...algorithms.tilting.tilt import TILTED_STREAMS, Tilt
from ...bounds.errors import UserCodeError
from ...bounds.quantities.own import RunQuantity
from ..checks.rates import Outcomes, RateCheck
from ..effort import runs_for
from ..experiment import Experiment
from ..metrics.comparators import ArmComparators
from ..metrics.identification import Recommendation
from ..metrics.metrics import monitors_of
from .candidates import MOST_ROWS, Failure, candidates
from .learning import Pilot

FIRST_RUN, FIRST_SURVEY_RUN, FIRST_PILOT_RUN, FIRST_SURVEY_PILOT_RUN = (trillions * 10**12 for trillions in range(2, 6))
"""The engine's numbers for tilted runs. No plain run has them, and no run that is judged was learnt from."""
_COMPILED_EFFORT, _PLAIN_EFFORT = 50_000_000, 2_000_000
_LEAST_RUNS, _MOST_RUNS = 1000, 200_000
_RUNS_FOR_A_PILOT_RUN, _LEAST_PILOT_RUNS, _MOST_PILOT_RUNS = 12, 256, 8192
_ROUNDS_WATCHED = 10_000
_MOST_RUNS_IN_BATCH, _MOST_NUMBERS_IN_BATCH = 2**15, 2**22


class TiltedRuns:
    """The player of one claim's runs under any mixture. `asked_runs` sets the size of the pilots."""

    def __init__(self, experiment: Experiment, check: RateCheck, asked_runs: int | None) -> None:
        self.experiment, self.check, self.asked_runs = experiment, check, asked_runs
        monitors = monitors_of(check.metrics)
        monitors += [Recommendation()] * (Recommendation() in experiment.jobs[0].monitors)
        self._monitors = [
            replace(each, one_by_one=True) if isinstance(each, ArmComparators) else each
            for each in dict.fromkeys(monitors)
        ]
        quantities = [part.claim.quantity for part in check.parts]
        reads_rounds = any(isinstance(each, RunQuantity) and "rewards" in each.reads for each in quantities)
        self.failure = Failure(
            is_a_crossing=all(part.metrics[0].crossing for part in check.parts),
            compares_arms=any(part.metrics[0].compares_averages for part in check.parts),
            needs_windows=reads_rounds or bool(experiment.instance.linear),
            reads_rounds=reads_rounds,
            rate=check.limit,
        )

    @cached_property
    def start(self) -> Mixture:
        instance = self.experiment.instance
        sources = sources_of(instance, any("rewards" in monitor.wants for monitor in self._monitors))
        rows = max(instance.arms, instance.experts.count if instance.experts else 0)
        tilt = self.job_with(candidates(instance, NO_SOURCES, 0, self.failure)).block(1).tilt
        rows = rows if tilt and tilt.has_lottery and rows <= MOST_ROWS else 0
        return candidates(instance, sources or NO_SOURCES, rows, self.failure)

    @cached_property
    def untilted(self) -> str | None:
        """Who may make random draws that no tilt reaches. A compiled policy's are seen, and a plain class's are not."""
        player, instance = self.experiment.player, self.experiment.instance
        streams = [each for each in self.job_with(self.start).block(1).purposes if each not in TILTED_STREAMS]
        if not player.is_said_to_be_deterministic:
            if player.policy.plain:
                return "plain class"
            if len(streams) > bool(self.start.boosts.size) or (streams and player.own_code and self._tosses_pass_by):
                return "policy"
        return None if isinstance(getattr(instance.rewards, "adversary", ""), str) else "adversary"

    @property
    def _tosses_pass_by(self) -> bool:
        """Whether a user's one lottery draws more than is tilted, as with more rows than arms, or from its stream."""
        rounds = min(self.experiment.instance.horizon, _ROUNDS_WATCHED)
        block = play_start(self.job_with(self.start), rounds, Watchdog(math.inf, PATIENCE))
        draws = {purpose: stream.counter[0] for purpose, stream in zip(block.purposes, block.streams, strict=True)}
        return bool(draws["policy"] > draws["tilted tosses"])

    @cached_property
    def least_runs(self) -> int:
        """The effort that `unrefuted` needs."""
        effort = _PLAIN_EFFORT if self.experiment.jobs[0].footprint.calls_python else _COMPILED_EFFORT
        return max(min(runs_for(effort, self.experiment.instance), _MOST_RUNS), _LEAST_RUNS, 8 * len(self.start.shares))

    @cached_property
    def runs_in_a_stage(self) -> int:
        wanted = min((self.asked_runs or self.least_runs) // _RUNS_FOR_A_PILOT_RUN, _MOST_PILOT_RUNS)
        return max(wanted, _LEAST_PILOT_RUNS, 2 * len(self.start.shares))

    def job_with(self, mixture: Mixture) -> Job:
        crossing = [part.metrics[0] for part in self.check.parts if part.metrics[0].crossing]
        tilt = Tilt(mixture, [metric.crossing for metric in crossing if metric.crossing], monitors_of(crossing))
        return replace(self.experiment.jobs[0], monitors=self._monitors, tilt=tilt)

    def pilot(self, first_run: int, engine: Engine, deadline: float) -> Pilot:
        """Its stages take the engine's runs from this number on."""
        firsts = count(first_run, self.runs_in_a_stage)

        def stage(mixture: Mixture) -> tuple[Batch, Outcomes]:
            batch = _play(self.job_with(mixture), next(firsts), self.runs_in_a_stage, engine, deadline)
            return batch, self.check.outcomes(batch)

        return stage


def batches_of(job: Job, first_run: int, runs: int, engine: Engine, deadline: float = math.inf) -> Iterator[Batch]:
    room = max(1, min(_MOST_RUNS_IN_BATCH, _MOST_NUMBERS_IN_BATCH // job.footprint.recorded_per_run))
    for made in range(0, runs, room):
        yield _play(job, first_run + made, min(room, runs - made), engine, deadline)


def _play(job: Job, first_run: int, runs: int, engine: Engine, deadline: float) -> Batch:
    try:
        return engine.play(job, first_run, runs, [job.instance.horizon], deadline)
    except UserCodeError as fault:
        raise UserCodeError(
            f"{fault}\nThat run was tilted: its rewards and draws are possible, but may be very unlikely."
        ) from fault.__cause__
