"""What `conform` returns, as data and as a report."""

import math
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from ...bounds.instance.values import spelled
from ...bounds.layout import command_line, facts, product_version, stamp, strict
from ...bounds.result import Judgement
from ...bounds.verdict import Verdict
from ...bounds.wording import counted
from ..output import Record, RecordedResult
from .comparison import SequentialComparison
from .diagnosis.examination import Diagnosis, Match
from .diagnosis.expected_rule import expected_rule
from .events import SLACK, FrequencyDeviation
from .history import ChoiceWitness
from .long_runs import Outlier
from .probe_runs import ProbeRuns
from .probes import LONG_STAGE, Probes
from .reference_monitor import learner_of
from .refutation_text import departure_text, evidence, findings


@dataclass(frozen=True, repr=False, eq=False)
class Conformance(RecordedResult, Judgement):
    """What `conform` found. When refuted, `witness` is a choice with its history, and `replay` shows it again."""

    first: ProbeRuns
    probes: Probes
    comparison: SequentialComparison
    effort_for_stages: float
    """What `unrefuted` needs beyond the middle stage and the long runs: every stage that fits in so many rounds."""
    refuting: ProbeRuns | None = None
    outlier: Outlier | None = None
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    replay: list[str] | None = None
    ran_out_of_time: bool = False
    made_the_effort: bool = False

    _sources = ("first", "probes", "comparison", "refuting")

    @cached_property
    def verdict(self) -> Verdict:  # type: ignore[override]
        if self.refuting:
            return Verdict.REFUTED
        return Verdict.INCONCLUSIVE if self.missing else Verdict.UNREFUTED

    @property
    def needed_stage(self) -> int:
        return self.comparison.last_stage(self.effort_for_stages)

    @cached_property
    def missing(self) -> str | None:
        """What keeps a policy that is not refuted from being unrefuted."""
        if self.refuting:
            return None
        if not self.made_the_effort:
            done, needed = self.comparison.progress(self.needed_stage)
            short = f"after {done:,} of the {needed:,} rounds that unrefuted needs"
            return (
                f"the time ran out {short if done < needed else 'while a difference was followed up'}; raise --seconds."
            )
        if suspects := self.comparison.suspects:
            return (
                f"a difference on probe {suspects[0].probe.number} is neither confirmed nor cleared; raise --seconds."
            )
        return None if self.choices else "no choice could be tested; hold fewer options fixed."

    @cached_property
    def choices(self) -> int:
        """How many of the policy's choices were tested."""
        return self.comparison.judged

    @property
    def witness(self) -> ChoiceWitness | None:
        return self.diagnosis.witness

    @property
    def match(self) -> Match | None:
        return self.diagnosis.match

    @property
    def symptoms(self) -> list[str]:
        return self.diagnosis.symptoms

    @cached_property
    def departure(self) -> FrequencyDeviation | None:
        """What refutes a randomised policy, where no single choice does."""
        return self.refuting.departure if self.refuting and not (self.outlier or self.refuting.witness) else None

    @cached_property
    def _rule(self) -> dict[str, str]:
        probe = self.refuting and self.refuting.probe
        return expected_rule(self.probes.reference.at(probe.constants), probe.instance) if probe else {}

    @property
    def _defaults_held(self) -> dict[str, float]:
        constants = self.probes.reference.constants
        return {name: value for name, value in constants.items() if name not in self.probes.varied}

    @cached_property
    def notes(self) -> list[str]:
        reference = self.first.reference
        tuned = learner_of(reference.policy).setting.params
        unshared = [name for name in self.probes.reference.params if name not in tuned]
        notes = [f"--param {name} goes only to your policy: {reference.name} has no such tuning." for name in unshared]
        if held := self._defaults_held:
            notes.append(f"Your policy was not seen to read {', '.join(held)}, so only the default is tested.")
        return [*self.probes.usual.notes, *notes]

    @property
    def _played(self) -> list[ProbeRuns]:
        return [trial for trial in self.comparison.trials if trial.runs]

    @property
    def _longest_run(self) -> int:
        return max((trial.probe.rounds for trial in self._played), default=0)

    @property
    def _closest(self) -> ProbeRuns | None:
        measured = [trial for trial in self._played if trial.departure and trial.departure.standard_deviation]
        return None if self.refuting else max(measured, key=lambda trial: trial.log_evidence, default=None)

    def _data(self) -> dict[str, Any]:
        shown, reference = self.refuting or self._closest, self.first.reference
        departure = self.departure if self.refuting else shown and shown.departure
        found: dict[str, Any] = {
            "witness": self.witness,
            "departure": departure,
            "outlier": self.outlier,
            "matches": self.match,
        }
        report: dict[str, Any] = {
            "verdict": self.verdict,
            "built_in": reference.name,
            "variant": reference.variant,
            "policy": self.first.tested.name,
            "seed": self.probes.seed,
            "error_rate": self.comparison.error_rate,
            "version": product_version(),
            "choices": self.choices,
            "runs": sum(trial.runs for trial in self._played),
            "probes": len(self._played),
            "longest_run": self._longest_run,
            "ran_out_of_time": self.ran_out_of_time,
            "effort": None
            if self.refuting
            else dict(zip(("done", "needed"), self.comparison.progress(self.needed_stage), strict=True)),
            "missing": self.missing,
            "probe": shown and shown.probe.number,
            "instance": shown and shown.probe.instance.to_json(),
            "params": shown and dict(self.probes.reference.at(shown.probe.constants).params),
            **{name: part and asdict(part) for name, part in found.items()},
            "rule": self._rule or None,
            "onset": self.diagnosis.onset and self.diagnosis.onset.first_round,
            "symptoms": self.symptoms,
            "notes": self.notes,
            "replay": self.replay,
        }
        return strict(report)

    def _describe(self) -> Record:
        played, reference = self._played, self.first.reference
        effort = f"{self.choices:,} choices, in {counted(sum(trial.runs for trial in played), 'run')} of up to "
        fixed = (name.replace("_", " ") for name in self.probes.fixed)
        held = (f"{name} = {spelled(value)}" for name, value in self._defaults_held.items())
        header = [
            ("policy", self.first.tested.name),
            ("held fixed", ", ".join([*fixed, *held])),
            ("also varied", ", ".join(self.probes.varied)),
            *(("note", note) for note in self.notes),
            ("tested", f"{effort}{self._longest_run:,} rounds on {counted(len(played), 'instance')}"),
            (
                "test",
                f"chance of refuting a correct policy at most {self.comparison.error_rate:g}; "
                f"{stamp(self.probes.seed)}",
            ),
        ]
        meaning = {
            Verdict.REFUTED: f"it does not play as {reference.name} does.",
            Verdict.UNREFUTED: f"no difference from {reference.name} showed. That is evidence, not a proof.",
            Verdict.INCONCLUSIVE: self.missing or "",
        }[self.verdict]
        causes = findings(self.diagnosis) if self.refuting and not self.outlier else []
        closing: list[RenderableType] = [Padding(Text(cause), (0, 0, 0, 2), expand=False) for cause in causes]
        return Record(
            f"Does it play as {reference}?",
            self._data(),
            self.verdict.value,
            meaning,
            facts=header,
            command=self.replay,
            sections=self._refutation(self.refuting) if self.refuting else self._limits(),
            closing=[*closing, *([command_line(self.replay)] if self.replay else [])],
        )

    def _limits(self) -> list[RenderableType]:
        (done, needed), closest = self.comparison.progress(self.needed_stage), self._closest
        rows = [("effort", f"{done:,} of the {needed:,} rounds that unrefuted needs")]
        chance = "" if self.comparison.suspects else " Among so many counts, chance explains that."
        if closest and closest.departure:
            if chance and closest.departure.rests_on_the_allowance:
                chance = f" Each choice's chance may be off by {SLACK:g}, which explains that."
            choices = float(np.median([trial.judged for trial in self._played if trial.judged] or [1]))
            shift = math.sqrt((self.comparison.log_threshold + 8) / (2 * choices))
            rows += [
                ("closest", f"probe {closest.probe.number}: {closest.probe}"),
                ("", departure_text(closest.departure) + chance),
                (
                    "power",
                    f"On a typical instance, a steady shift of {min(1, shift):.2g} in an arm's chance would show.",
                ),
            ]
        long = (trial.probe.rounds for trial in self.comparison.trials if trial.probe.design.stage == LONG_STAGE)
        if unplayed := [rounds for rounds in long if rounds > self._longest_run]:
            rows.append(("not run", f"Runs of up to {max(unplayed):,} rounds, where overflow shows."))
        return [facts(*rows)]

    def _refutation(self, trial: ProbeRuns) -> list[RenderableType]:
        rule = [facts(*self._rule.items())] if self._rule else []
        return [*rule, *evidence(trial, self.outlier or self.departure, self.diagnosis)]
