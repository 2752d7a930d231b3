"""The course of `conform`: the comparison on every probe and, after a refutation, the diagnosis."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...algorithms.engine.engine import Engine
from ...algorithms.engine.threads import OutOfTime, Watchdog
from ...algorithms.players import Player
from ...bounds import references
from ...bounds.errors import AssumptionError, InputError, UserCodeError
from ...bounds.instance.values import spelled
from ...bounds.replay import command_text
from ..options import ERROR_RATE, SECONDS
from .comparison import Refuted, SequentialComparison
from .diagnosis.examination import OTHER_PROBES, Diagnosis, diagnose
from .probe_runs import ProbeRuns
from .probes import FIRST_STAGE, Probe, Probes
from .result import Conformance

# The rounds that further stages may take for each second allowed: about what quick Python plays on two cores.
_ENOUGH_RANDOMISED, _ENOUGH_DETERMINISTIC = 200_000, 100_000
_SHARE_OF_TIME_FOR_OTHER_PROBES = 1 / 6
_REFERENCE_IS_TOLD = (
    "\nThe reference is told the arms that your policy plays, even one that it would never draw. If that is what it "
    "raised on, give it probabilities(), by which such a run is ended."
)


class ConformanceTest:
    """A test of one policy on the probes of these `numbers`."""

    def __init__(self, probes: Probes, policy: Any, seconds: float, error_rate: float, numbers: Sequence[int]) -> None:
        self.probes, self.policy, self.seconds, self.error_rate = probes, policy, seconds, error_rate
        self.numbers, self.reference = numbers, probes.reference
        with suppress(AssumptionError):
            # A policy that cannot be loaded is refused at once, and not after every probe has been tried.
            self.reference.tested_player(policy, probes.usual, {})
        self.first = next(self.trials(numbers), None) or self._refuse()

    def _refuse(self) -> ProbeRuns:
        """No probe can be played. The usual instance gives the reason, unless only the probe asked for is at fault."""
        self.reference.tested_player(self.policy, self.probes.usual, {})
        raise InputError("No probe meets the theorem's assumptions with these options; hold fewer of them fixed.")

    def trials(self, numbers: Sequence[int]) -> Iterator[ProbeRuns]:
        players: list[Player] = []

        def build(probe: Probe) -> None:
            tested = self.reference.tested_player(self.policy, probe.instance, probe.constants)
            players[:] = tested, self.reference.at(probe.constants).player(probe.instance)

        for number in numbers:
            if probe := self.probes.probe(number, build):
                yield ProbeRuns(probe, players[0], players[1], self.probes.seed)

    def conclude(self, engine: Engine) -> Conformance:
        self.first.job.compile()
        enough = _ENOUGH_DETERMINISTIC if self.first.reference.policy.deterministic else _ENOUGH_RANDOMISED
        deadline, count = time.time() + self.seconds, len(self.probes.designs)
        comparison = SequentialComparison(engine, self.error_rate, count, deadline, enough * SECONDS, self._located)
        # Most plain policies are too slow for further stages within the default time.
        needed = 0 if self.first.job.footprint.calls_python else comparison.enough
        result, trials = Conformance(self.first, self.probes, comparison, needed), self.trials(self.numbers)
        try:
            comparison.begin(trials)
            comparison.go_on(result.needed_stage)
            result = replace(result, made_the_effort=True)
            if self.seconds > SECONDS:
                comparison.enough = enough * self.seconds
                comparison.deepen(comparison.last_stage(comparison.enough))
        except OutOfTime:
            comparison.trials += trials
            return replace(result, ran_out_of_time=True)
        except Refuted as found:
            trial, watch = found.trial, Watchdog(deadline, engine.patience)
            diagnosis = Diagnosis() if found.outlier else self._diagnose(trial, watch)
            return replace(
                result, refuting=trial, outlier=found.outlier, diagnosis=diagnosis, replay=self._replay(trial)
            )
        return result

    def _diagnose(self, refuting: ProbeRuns, watch: Watchdog) -> Diagnosis:
        short = [number for number, design in enumerate(self.probes.designs) if design.stage == FIRST_STAGE]
        others = [number for number in short[:: len(short) // OTHER_PROBES] if number != refuting.probe.number]
        return diagnose(
            self.reference, refuting, self.trials(others), watch, self.seconds * _SHARE_OF_TIME_FOR_OTHER_PROBES
        )

    def _located(self, error: UserCodeError, trial: ProbeRuns) -> UserCodeError:
        replay = self._replay(trial)
        again = f"\nTo see it again: {command_text(replay)}" if replay else ""
        hint = _REFERENCE_IS_TOLD * self.reference.is_class
        return UserCodeError(f"{error}\nThat was on probe {trial.probe.number}: {trial.probe}{hint}{again}")

    def _replay(self, trial: ProbeRuns) -> list[str] | None:
        """The arguments after `regretproof` that play this probe alone, unless part of it exists only in Python."""
        reference, usual, fixed = self.reference.at(trial.probe.constants), self.probes.usual, self.probes.fixed
        held = replace(usual, options={name: usual.options.get(name, fixed[name]) for name in fixed})
        given = {
            "variant": reference.variant,
            "base": reference.base,
            "error-rate": None if self.error_rate == ERROR_RATE else self.error_rate,
            "seconds": self.seconds if self.seconds > SECONDS else None,
            "probe": trial.probe.number,
        }
        options = [(name, spelled(value)) for name, value in given.items() if value is not None]
        subject, policy = references.reference_to(reference.name), ("policy", references.reference_to(self.policy))
        return held.command("conform", subject, [policy, *options], reference.params, self.probes.seed)
