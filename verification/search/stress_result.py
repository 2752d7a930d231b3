"""What `stress` returns, as data and as a report."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from rich.text import Text

from ...algorithms.engine.engine import Engine
from ...bounds.labels import naming
from ...bounds.layout import cell_text, command_line, heading, product_version, stamp, strict
from ...bounds.model import Holds
from ...bounds.replay import command
from ...bounds.result import Judgement
from ...bounds.statement import number_text
from ...bounds.verdict import Verdict, worst
from ..checks.base import Finding
from ..experiment import Experiment
from ..fitting import Fit
from ..looks import RUNS_FOR_FIGURES
from ..options import ERROR_RATE
from ..output import Record, RecordedResult, Table, stated
from ..output.run_panels import WorstRun
from ..spaces.query import TheoremQuery
from ..statistics import clopper_pearson_upper
from ..verification_result import (
    claim_charts,
    claim_sections,
    claims_json,
    proof_caveat,
    subject_of,
    tilted_estimate,
    worst_runs_of,
)
from .counterexample_search import CounterexampleSearch
from .linear_regret import Forecast
from .runner import naming_the_instance
from .trials import Candidate, Trial

_MISS_CHANCE = 0.05
_RUNS_FOR_A_SUSPECT = 64
_MEANINGS = {
    Verdict.REFUTED: "a claim fails on the instance above. This command shows it again:",
    Verdict.UNREFUTED: "no counterexample was confirmed in this effort. That is evidence, not a proof.",
    Verdict.VACUOUS: "a claim could not have failed on any instance that was tried, so it was not put to a test.",
}


@dataclass(frozen=True)
class Effort:
    """The work that a search did, in `unit`. It is also `enough` where nothing is left to try."""

    seconds: float
    instances: int
    runs: int
    rounds: int
    longest_horizon: int
    done: float
    needed: float
    unit: str
    enough: bool
    tilted_instances: int = 0
    least_tilted_delta: float | None = None

    def __str__(self) -> str:
        is_all = "; nothing was left to try" if self.enough and self.done < self.needed else ""
        return f"{round(self.done, 2):,g} {self.unit}, where unrefuted needs {self.needed:,g}{is_all}"


@dataclass(frozen=True)
class ClaimOutcome:
    """One claim's counterexample, or else its tightest instance. `ratio` passes 1 where the claim fails."""

    name: str
    verdict: Verdict
    ratio: float | None = None
    ratio_of: str = ""
    runs: int = 0
    keywords: dict[str, Any] | None = None
    """With the theorem, `verify(theorem, **keywords)` makes the same runs, or for a suspect fresh ones."""
    replay: list[str] | None = None
    smallest_visible_rate: float | None = None
    """On this instance, a failure rate this high would have shown itself 19 times in 20."""
    informative_from: int | None = None
    is_suspect: bool = False
    """Its ratio passes 1, and it has been neither confirmed nor cleared."""
    unfinished_instances: int = 0
    """Those with runs that had not stopped by the horizon. They are no evidence for the claim."""
    doubt: str | None = None
    """Why the search might not have seen it fail at the small rate that it allows, or at a long horizon."""
    finding: Finding | None = None
    experiment: Experiment | None = field(default=None, repr=False)
    worst_runs: dict[str, WorstRun] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "experiment": None}

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def to_json(self) -> dict[str, Any]:
        plain = (
            "name",
            "verdict",
            "ratio",
            "ratio_of",
            "runs",
            "is_suspect",
            "smallest_visible_rate",
            "informative_from",
            "unfinished_instances",
            "doubt",
        )
        found = {name: getattr(self.finding, name, None) for name in ("estimate", "interval", "limit", "bound")}
        found["sampling"] = None if self.finding is None else self.finding.sampling
        found["is_lower_figure"] = None if self.finding is None else self.finding.is_lower_figure
        instance = self.experiment and self.experiment.instance.to_json()
        return {**{name: getattr(self, name) for name in plain}, **found, "instance": instance, "replay": self.replay}


def outcomes_of(search: CounterexampleSearch, error_rate: float, engine: Engine) -> list[ClaimOutcome]:
    outcomes = []
    for check in search.first.experiment.checks:
        name = check.claim.name
        if search.find and search.find.claim == name:
            outcomes.append(_outcome(search, search.find.trial, search.find.finding, Verdict.REFUTED, error_rate))
        elif forecast := _open_forecast(search, name):
            outcomes.append(_forecast_outcome(search, name, forecast, error_rate))
        elif trial := search.best_trials.closest(name):
            search.runner.probe_noise(trial)
            with naming_the_instance(trial, trial.runs):
                finding = trial.finding(name, error_rate)
            finding = trial.experiment.explained(trial.check(name), finding, error_rate)
            suspect = trial in search.best_trials.suspects(name) or trial.seems_to_fail(name, error_rate)
            is_unseen = search.has_own_search(name) and search.visibility.is_due(name)
            doubt = search.visibility.doubts.get(name)
            is_open = suspect or is_unseen or doubt or not search.made_the_effort
            verdict = Verdict.INCONCLUSIVE if is_open else Verdict.UNREFUTED
            outcomes.append(replace(_outcome(search, trial, finding, verdict, error_rate, suspect), doubt=doubt))
        elif not search.has_own_search(name):
            continue
        elif name in search.first.candidate.open_claims or search.runner.cut_short[name] or not search.made_the_effort:
            outcomes.append(ClaimOutcome(name, Verdict.INCONCLUSIVE))
        else:
            start = search.first.experiment.informative_from(check)
            outcomes.append(ClaimOutcome(name, Verdict.VACUOUS, informative_from=start))
    outcomes = [replace(each, unfinished_instances=search.runner.cut_short[each.name]) for each in outcomes]
    return [
        replace(each, worst_runs=worst_runs_of(each.experiment, engine))
        if each.experiment and each.experiment.runs
        else each
        for each in outcomes
    ]


def _open_forecast(search: CounterexampleSearch, claim: str) -> Forecast | None:
    """None also where another suspect is cheaper to settle."""
    forecast = search.linear_regret[claim].suspect if claim in search.linear_regret else None
    others = (search.confirmation.work_for(trial, claim) for trial in search.best_trials.suspects(claim))
    return forecast if forecast and all(forecast.work < work for work in others) else None


def _forecast_outcome(search: CounterexampleSearch, name: str, forecast: Forecast, error_rate: float) -> ClaimOutcome:
    seed = search.runner.fresh_seed()
    experiment, keywords, replay = _repeating(search, forecast.candidate, name, seed, forecast.runs, error_rate)
    return ClaimOutcome(
        name,
        Verdict.INCONCLUSIVE,
        forecast.ratio,
        "forecast mean / bound",
        forecast.loss.runs,
        keywords,
        replay,
        is_suspect=True,
        doubt=str(forecast),
        experiment=experiment,
    )


def _repeating(
    search: CounterexampleSearch, candidate: Candidate, claim: str, seed: int, runs: int, error_rate: float
) -> tuple[Experiment, dict[str, Any], list[str] | None]:
    """An experiment with no runs yet, and the keywords and arguments with which `verify` makes these."""
    keywords = {**search.runner.query.asked, **candidate.options, "claim": claim, "seed": seed}
    experiment, sampling = Experiment(search.runner.query.named, **keywords), candidate.sampling
    looser = {} if error_rate == ERROR_RATE else {"error_rate": error_rate}
    replay = command(experiment.arguments(), sampling, runs=runs, **looser)
    return experiment, {**keywords, **sampling, "runs": runs, **looser}, replay


def _outcome(
    search: CounterexampleSearch,
    trial: Trial,
    finding: Finding,
    verdict: Verdict,
    error_rate: float,
    suspect: bool = False,
) -> ClaimOutcome:
    name, experiment = finding.name, trial.experiment
    tightness, sampling = trial.ratios[name], trial.candidate.sampling
    if sampling:
        with naming_the_instance(trial, trial.runs):
            experiment.run_until(min(trial.runs, RUNS_FOR_FIGURES), search.runner.engine)
    runs = (
        (search.confirmation.runs_for(trial, name) or max(_RUNS_FOR_A_SUSPECT, 4 * trial.runs))
        if suspect
        else trial.runs
    )
    # A suspect was picked for how its runs fell, so those runs cannot also settle it.
    seed = search.runner.fresh_seed() if suspect else experiment.seed
    _, keywords, replay = _repeating(search, trial.candidate, name, seed, runs, error_rate)
    has_rate = verdict == Verdict.UNREFUTED and trial.check(name).claim.holds is not Holds.IN_EXPECTATION
    has_rate &= not sampling
    return ClaimOutcome(
        name,
        verdict,
        tightness.ratio,
        tightness.of,
        trial.runs,
        keywords=keywords,
        replay=replay,
        smallest_visible_rate=float(clopper_pearson_upper(0, trial.runs, _MISS_CHANCE)) if has_rate else None,
        is_suspect=suspect,
        finding=finding,
        experiment=experiment,
    )


@dataclass(frozen=True, repr=False, eq=False)
class Stress(RecordedResult, Judgement):
    """What `stress` found. `result["regret"]` is that claim's outcome, and `closest` the refuted or tightest one."""

    query: TheoremQuery
    usual: Experiment
    claims: list[ClaimOutcome]
    effort: Effort
    seed: int
    error_rate: float
    fit: Fit | None = None

    _sources = ("query", "usual")

    @property
    def verdict(self) -> Verdict:  # type: ignore[override]
        return worst(outcome.verdict for outcome in self.claims)

    def __getitem__(self, claim: str) -> ClaimOutcome:
        return {outcome.name: outcome for outcome in self.claims}[claim]

    @cached_property
    def not_checked(self) -> dict[str, str]:
        return self.usual.not_checked

    @property
    def closest(self) -> ClaimOutcome:
        measured = [each for each in self.claims if each.runs] or self.claims
        return min(
            measured, key=lambda each: (list(Verdict).index(each.verdict), not each.is_suspect, -(each.ratio or 0))
        )

    @property
    def replay(self) -> list[str] | None:
        """The arguments after `regretproof` that run the counterexample, or else the tightest instance."""
        return self.closest.replay

    @cached_property
    def on_trust(self) -> list[str]:
        """The hypotheses about a user's code that stay unchecked, on the closest instance."""
        return (self.closest.experiment or self.usual).on_trust

    @property
    def meaning(self) -> str:
        """What the verdict says; for an inconclusive one, what is missing."""
        if self.verdict != Verdict.INCONCLUSIVE:
            return _MEANINGS[self.verdict]
        effort = self.effort
        if not effort.enough:
            seconds = 1.3 * effort.seconds * effort.needed / max(effort.done, effort.needed / 10**6)
            return f"the time ran out after {effort}; at this pace, give --seconds {float(f'{seconds:.2g}'):g}."
        if self.closest.is_suspect:
            return "a claim seems to fail, and has been neither confirmed nor cleared."
        if any(each.doubt for each in self.claims):
            return "no counterexample was found, but the runs might not have seen a failure at so small a rate."
        if any(each.unfinished_instances and not each.runs for each in self.claims):
            return "on every instance tried, some runs had not stopped by the horizon, so none speaks for the claim."
        return "a claim's instances cost more work than the search had; raise --seconds, or hold smaller ones fixed."

    @property
    def counterexample(self) -> dict[str, Any] | None:
        """The keywords with which `verify` refutes the theorem."""
        return self.closest.keywords if self.verdict == Verdict.REFUTED else None

    def _describe(self) -> Record:
        effort, usual, refuted = self.effort, self.usual, self.verdict == Verdict.REFUTED
        closest, shown = self.closest.to_json(), [self.closest] if refuted else self.claims
        data = {
            "verdict": self.verdict,
            **naming(usual.theorem, self.query.claims),
            "policy": usual.player.name,
            "claim": closest["name"],
            **{name: closest[name] for name in ("ratio", "instance", "replay")},
            **claims_json([outcome.to_json() for outcome in self.claims], self.not_checked),
            **({"fit": self.fit.to_json()} if self.fit else {}),
            "notes": usual.notes,
            "on_trust": self.on_trust,
            "effort": asdict(effort),
            "seed": self.seed,
            "error_rate": self.error_rate,
            "version": product_version(),
        }
        rows = [
            (
                each.name,
                each.verdict,
                *(() if each.ratio is None else (number_text(each.ratio, 3), each.ratio_of, each.runs)),
            )
            for each in shown
        ]
        explanations = [row for outcome in shown for row in _explanation(outcome)]
        tried = (
            f"{effort.instances:,} instances, {effort.runs:,} runs and {effort.rounds:,} rounds in "
            f"{effort.seconds:.1f} s; horizons up to {effort.longest_horizon:,}"
        )
        if effort.tilted_instances:
            tried += f"; tilted runs on {effort.tilted_instances:,}, with delta down to {effort.least_tilted_delta:g}"
        closing = []
        if self.closest.keywords:
            if not refuted:
                closing.append(Text("To settle the suspect:" if self.closest.is_suspect else "The tightest instance:"))
            closing.append(command_line(self.replay) if self.replay else self._call(self.closest.keywords))
        return Record(
            f"A search for a counterexample: {subject_of(usual)}",
            strict(data),
            self.verdict.value,
            self.meaning,
            facts=[
                ("policy", str(usual.player)),
                *(("note", note) for note in usual.notes),
                ("fit", str(self.fit or "")),
                ("held fixed", ", ".join(name.replace("_", " ") for name in self.query.fixed)),
                ("tried", tried),
                ("effort", str(effort)),
                ("test", f"chance of a wrong refutation at most {self.error_rate:g}; {stamp(self.seed)}"),
                *(("on trust", f"On the instance shown: {sentence}") for sentence in self.on_trust),
            ],
            command=self.replay if refuted else None,
            heading=heading(usual.theorem, self.query.claims),
            sections=claim_sections(
                ["claim", "verdict", ">ratio", "of", ">runs"], rows, explanations, self.not_checked
            ),
            closing=closing,
        )

    def _attachments(self) -> dict[str, Any]:
        usual, closest, charts = self.usual, self.closest, []
        facts = [*self._description.facts, *proof_caveat(usual)]
        if (experiment := closest.experiment) and closest.finding is not None:
            role = "counterexample" if closest.verdict == Verdict.REFUTED else "tightest instance"
            facts.append((role, str(experiment.instance)))
            finding = replace(closest.finding, verdict=closest.verdict)
            charts = claim_charts(experiment, [finding], closest.worst_runs, f"the {role}")
        rows = [
            {"claim": each.name, "verdict": each.verdict.value, "ratio": each.ratio, "ratio_of": each.ratio_of}
            | {"runs": each.runs, "instance": each.experiment and str(each.experiment.instance)}
            for each in self.claims
        ]
        return {
            # The other meanings point to lines of the printed text.
            "summary": self.meaning if self.verdict == Verdict.INCONCLUSIVE else "",
            "facts": facts,
            "statements": [stated((experiment or usual).applied, self.claims, usual.claims)],
            "tables": [Table.of_rows("claims", rows, "A claim fails where its ratio passes 1.", shown=True)],
            "charts": charts,
        }

    def _call(self, keywords: dict[str, Any]) -> Text:
        def spelled(value: Any) -> str:
            return str(getattr(value, "__name__", None) or repr(value))

        named = self.query.named
        words = [repr(named) if isinstance(named, str) else "theorem"]
        words += [f"{name}={spelled(value)}" for name, value in keywords.items()]
        return Text(f"  verify({', '.join(words)})", no_wrap=True, overflow="ignore")


def _explanation(outcome: ClaimOutcome) -> list[tuple[str, str]]:
    finding, experiment = outcome.finding, outcome.experiment
    if finding is None and experiment and outcome.doubt:
        return [(outcome.name, outcome.doubt), ("  on", str(experiment.instance))]
    if not (finding is not None and experiment):
        if outcome.verdict != Verdict.VACUOUS:
            return []
        start = outcome.informative_from
        later = f"it says something from horizon {start:,} on" if start else "a longer horizon does not change that"
        return [(outcome.name, f"It could not fail on any instance tried. With the other defaults, {later}.")]
    lines = [f"{finding.statement[0].upper()}{finding.statement[1:]}."]
    if finding.failures is None:
        lines.append(f"The {finding.tested} was {number_text(finding.estimate, 4)}.")
    elif finding.sampling == "tilted":
        lines += tilted_estimate(finding)
    else:
        lines.append(f"It failed in {finding.failures:,} of {finding.runs:,} runs.")
    if outcome.verdict == Verdict.REFUTED and finding.limit:
        interval, limit = cell_text(tuple(finding.interval)), cell_text(finding.limit)
        lines.append(f"On a fresh seed the {finding.tested} lies in {interval}, against {limit}.")
    if outcome.smallest_visible_rate:
        lines.append(f"Failure rates down to about {outcome.smallest_visible_rate:.2g} would have shown here.")
    if outcome.unfinished_instances and outcome.verdict != Verdict.REFUTED:
        lines.append(f"Left out: {outcome.unfinished_instances:,} instances with runs that had not stopped.")
    if outcome.is_suspect:
        lines.append("It seems to fail here, but the search ended before a confirmation.")
    if outcome.doubt:
        lines.append(outcome.doubt)
    tuning = "".join(f"; {name} {number_text(value)}" for name, value in experiment.applied.changed.items())
    claim = next(check.claim for check in experiment.checks if check.claim.name == outcome.name)
    symbols = "" if claim.bound is None else experiment.applied.echo(experiment.applied.bound(claim))
    return [(outcome.name, " ".join(lines)), ("  on", f"{experiment.instance}{tuning}"), ("  where", symbols)]
