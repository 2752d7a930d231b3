"""What `verify` returns, as data and as a report."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from ..algorithms.engine.engine import Engine
from ..bounds.labels import label, naming
from ..bounds.layout import cell_text, columns, command_line, facts, heading, product_version, stamp, strict
from ..bounds.model import TOGETHER, Holds
from ..bounds.result import Judgement
from ..bounds.statement import formula_text, number_text, used_text
from ..bounds.verdict import Verdict, worst
from .checks.base import Check, Finding
from .experiment import Experiment
from .fitting import Fit
from .metrics.summaries import Summary
from .output import Chart, Record, RecordedResult, Table, stated
from .output.claim_panels import claim_panels
from .output.run_panels import WorstRun, worst_runs
from .output.run_summaries import instance_text, path_arrays, policy_text, run_tables, subtitle

FINDING_COLUMNS = ("verdict", "tested", ">limit", ">estimate", "interval", ">runs")
MEANINGS = {
    Verdict.SUPPORTED: "every claim checked holds on this instance. That is evidence, not a proof for other instances.",
    Verdict.UNREFUTED: "no claim fails in these runs. Sampling cannot show that a claim holds on every run.",
    Verdict.REFUTED: "a claim fails on this instance.",
    Verdict.INCONCLUSIVE: "the runs made do not settle every claim.",
    Verdict.VACUOUS: "a claim could not have failed on this instance, so it was not put to a test.",
}
_MOST_MEANS_ON_A_LINE = 4
_NO_TAIL = 0.5
_MAY_MISS = "The tilts may miss a way to fail, and the runs cannot rule that out, because"
_UNREFUTED_BY_TILT = "no claim is seen to fail too often. Tilted runs give no upper limit, so they support no claim."


@dataclass(frozen=True, repr=False, eq=False)
class Verification(RecordedResult, Judgement):
    """What `verify` found. `result["regret"]` is that claim's finding, and `summaries` has the runs behind them.

    Where the theorem says that its claims hold together, `claims` ends with the finding named "together".
    `replay` is the arguments after `regretproof` that give this result again.
    """

    experiment: Experiment
    claims: list[Finding]
    error_rate: float
    replay: list[str] | None
    worst_runs: Mapping[str, WorstRun]
    fit: Fit | None = None

    _sources = ("experiment",)

    @property
    def verdict(self) -> Verdict:  # type: ignore[override]
        return worst(finding.verdict for finding in self.claims)

    @cached_property
    def seed(self) -> int:
        return self.experiment.seed

    @cached_property
    def not_checked(self) -> dict[str, str]:
        return self.experiment.not_checked

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        return {metric.name: metric.summary for check in self.experiment.checks for metric in check.metrics}

    def __getitem__(self, claim: str) -> Finding:
        return {finding.name: finding for finding in self.claims}[claim]

    def _describe(self) -> Record:
        experiment, applied, tested = self.experiment, self.experiment.applied, self.experiment.claims
        formulas = [applied.bound(claim) for claim in tested if claim.bound is not None]
        formulas += applied.theorem.tuning
        data = {
            "verdict": self.verdict,
            **naming(experiment.theorem, tested),
            "policy": experiment.player.name,
            "instance": experiment.instance.to_json(),
            "symbols": applied.symbols(*formulas),
            "seed": self.seed,
            "error_rate": self.error_rate,
            "version": product_version(),
            **claims_json([asdict(finding) for finding in self.claims], self.not_checked),
            **({"fit": self.fit.to_json()} if self.fit else {}),
            "notes": (notes := experiment.notes),
            "on_trust": (on_trust := experiment.on_trust),
            "replay": self.replay,
        }
        rows = [(f.name, *finding_cells(f), _used_cell(f)) for f in self.claims]
        pairs = zip(experiment.checks, self.claims, strict=True)
        explanations = [(finding.name, " ".join(_explanation(experiment, check, finding))) for check, finding in pairs]
        tilted = [finding for finding in self.claims if finding.sampling == "tilted"]
        traces = [finding.details["trace"] for finding in tilted if finding.verdict == Verdict.REFUTED]
        return Record(
            subject_of(experiment),
            strict(data),
            self.verdict.value,
            _UNREFUTED_BY_TILT if self.verdict == Verdict.UNREFUTED and tilted else MEANINGS[self.verdict],
            facts=[
                ("policy", policy_text(experiment)),
                ("instance", instance_text(experiment)),
                *(("note", note) for note in notes),
                ("fit", str(self.fit or "")),
                ("symbols", applied.echo(*formulas)),
                ("test", f"chance of any wrong verdict at most {self.error_rate:g}; {stamp(self.seed)}"),
                *(("on trust", sentence) for sentence in on_trust),
            ],
            command=self.replay,
            heading=heading(experiment.theorem, tested),
            sections=[
                *claim_sections(["claim", *FINDING_COLUMNS, ">bound used"], rows, explanations, self.not_checked),
                *(_family_table(finding) for finding in self.claims if "family" in finding.details),
            ],
            closing=[command_line(each) for each in (self.replay, *traces) if each and self.verdict == Verdict.REFUTED],
        )

    def _attachments(self) -> dict[str, Any]:
        experiment, summaries = self.experiment, self.summaries
        if len(experiment.instances) > 1:
            metrics = experiment.checks[0].metrics
            summaries = {f"{metric.name}_on_instance_{place}": metric.summary for place, metric in enumerate(metrics)}
        unchecked = [("not checked", f"{name}: {reason}") for name, reason in self.not_checked.items()]
        return {
            "facts": [*self._description.facts, *unchecked, *proof_caveat(experiment)],
            "statements": [stated(experiment.applied, self.claims, experiment.claims)],
            "tables": [claims_table(self.claims), *run_tables(summaries)],
            "charts": claim_charts(experiment, self.claims, self.worst_runs, self.verdict),
            "arrays": path_arrays(summaries),
        }


def worst_runs_of(experiment: Experiment, engine: Engine) -> dict[str, WorstRun]:
    return worst_runs((metric for check in experiment.checks for metric in check.metrics), experiment.jobs[0], engine)


def claim_charts(
    experiment: Experiment, findings: Sequence[Finding], worst: Mapping[str, WorstRun], outcome: str
) -> list[Chart]:
    about = subtitle(experiment, f"{experiment.runs:,} runs")
    panels = claim_panels(experiment, findings, worst)
    return [Chart("figure", panels, f"{subject_of(experiment)}: {outcome}", about)] if panels else []


def finding_cells(finding: Finding) -> tuple[Any, ...]:
    """Those under FINDING_COLUMNS."""
    estimate = marked(cell_text(finding.estimate), finding.is_lower_figure)
    return finding.verdict, finding.tested, finding.limit, estimate, tuple(finding.interval), finding.runs


def _used_cell(finding: Finding) -> str:
    return "" if finding.used is None else marked(used_text(finding.used), finding.is_lower_figure)


def marked(figure: str, is_lower_figure: bool) -> str:
    return f"≥{figure}" if is_lower_figure else figure


def claim_sections(
    names: Sequence[str], rows: Sequence[Any], explanations: Sequence[tuple[str, str]], not_checked: Mapping[str, str]
) -> list[RenderableType]:
    """The table of claims and the sentences under it. Both end with the claims that were not checked."""
    unchecked = [(name, Text("not checked", "yellow")) for name in not_checked]
    reasons = [(name, f"Not checked: {reason}.") for name, reason in not_checked.items()]
    return [columns(names, [*rows, *unchecked]), facts(*explanations, *reasons)]


def subject_of(experiment: Experiment) -> str:
    """What a verdict is about. Neither a user's bound nor another policy is the theorem's fault."""
    subject = label(experiment.theorem, experiment.claims)
    return f"{experiment.player.name}, held to {subject}" if experiment.has_another_policy else subject


def proof_caveat(experiment: Experiment) -> list[tuple[str, str]]:
    caveat = "Any proof named below is about the theorem's own policy, not about this one."
    is_replaced = experiment.has_another_policy or experiment.replaces_own_policy
    return [("note", caveat)] if is_replaced else []


def claims_table(findings: Sequence[Finding]) -> Table:
    columns = {
        "claim": [finding.name for finding in findings],
        "verdict": [finding.verdict.value for finding in findings],
        **{name: [getattr(finding, name) for finding in findings] for name in ("tested", "limit", "estimate")},
        "low": [finding.interval[0] for finding in findings],
        "high": [finding.interval[1] for finding in findings],
        **{name: [getattr(finding, name) for finding in findings] for name in ("runs", "failures", "bound")},
        "bound_used": [finding.used for finding in findings],
    }
    if any(finding.sampling == "tilted" for finding in findings):
        columns["sampling"] = [finding.sampling for finding in findings]
        columns["is_lower_figure"] = [finding.is_lower_figure for finding in findings]
    caption = "Each estimate is compared with its limit. Low and high are the ends of its confidence interval."
    return Table("claims", columns, caption, shown=True)


def claims_json(entries: list[dict[str, Any]], not_checked: dict[str, str]) -> dict[str, Any]:
    """`claims` has those that the theorem lists. Their joint claim is there only if nothing else was tested."""
    return {
        "claims": [entry for entry in entries if entry["name"] != TOGETHER] or entries,
        TOGETHER: next((entry for entry in entries if entry["name"] == TOGETHER), None),
        "not_checked": [{"name": name, "reason": reason} for name, reason in not_checked.items()],
    }


def _explanation(experiment: Experiment, check: Check, finding: Finding) -> list[str]:
    claim, details = check.claim, finding.details
    lines = [f"{finding.statement[0].upper()}{finding.statement[1:]}."]
    if claim.quantity.caveat:
        lines.append(claim.quantity.caveat)
    if finding.sampling == "tilted":
        return [*lines, *_about_tilted_runs(finding)]
    if finding.failures is not None:
        first = "" if finding.first_failed_run is None else f", first in run {finding.first_failed_run:,}"
        lines.append(f"It failed in {finding.failures:,} of {finding.runs:,} runs{first}.")
        level = formula_text(1 - claim.failure_probability)
        shown = {name: number_text(details.get(name), 4) for name in ("mean", "least", "greatest", "quantile")}
        if details.get("quantile", 0) is None:
            lines.append(f"The mean was {shown['mean']}, and the largest value {shown['greatest']}.")
            lines.append(f"These runs cannot give the {level} quantile.")
        elif "quantile" in details:
            which = "largest value" if claim.holds is Holds.ON_EVERY_RUN else f"{level} quantile"
            lines.append(f"The mean was {shown['mean']}, and the {which} {shown['quantile']}.")
        elif claim.quantity.worst_value_wording:
            worst = shown["least" if claim.quantity.at_least else "greatest"]
            lines.append(f"{claim.quantity.worst_value_wording} was {worst}.")
    if "unfinished" in details:
        lines.append(f"{details['unfinished']:,} runs had not stopped by the horizon, and do not count in its favour.")
    if finding.verdict == Verdict.UNREFUTED:
        lines.append(
            f"A failure rate above {number_text(finding.limit, 4)} would have shown; a lower one may not have."
        )
    if finding.verdict == Verdict.VACUOUS:
        largest, start = finding.largest_possible, finding.informative_from
        none = "No run" if experiment.theorem.game.only_policy else "No policy"
        lines.append(
            f"{none} could fail it here." if largest is None else f"{none} can exceed {number_text(largest)} here."
        )
        lines.append(
            f"It says something from horizon {start:,} on." if start else "A longer horizon does not change that."
        )
    if finding.verdict == Verdict.INCONCLUSIVE:
        lines += [finding.doubt] if finding.doubt else []
        if not finding.runs:
            lines.append("The time ran out before the first runs were over; raise --seconds.")
        elif "unfinished" in details and not finding.runs_needed:
            lines.append("More runs would not settle it; raise --horizon.")
        elif claim.holds is Holds.ON_EVERY_RUN:
            lines.append(f"To be unrefuted it needs {finding.runs_needed:,} runs; raise --seconds, or give --runs.")
        elif finding.runs_needed:
            lines.append(f"At this estimate, about {finding.runs_needed:,} runs would settle it.")
        elif not finding.doubt:
            lines.append(check.why_no_forecast(finding))
    return lines


def tilted_estimate(finding: Finding) -> list[str]:
    """The sentences that say what its tilted runs showed."""
    details = finding.details
    lines = [f"The runs were tilted toward failure, and {finding.failures:,} of {finding.runs:,} failed."]
    if finding.estimate and finding.is_lower_figure:
        lines.append(
            f"Weighted, they give a rate of at least about {number_text(finding.estimate, 2)}. "
            "It may be higher, since the tilts are not shown to find every way to fail that is as likely."
        )
    elif finding.estimate:
        estimate, error = number_text(finding.estimate, 3), number_text(details["standard_error"], 2)
        worth = f", as from {details['plain_runs_worth']:.2g} plain runs" if details["plain_runs_worth"] else ""
        lines.append(f"Weighted, they give the rate {estimate} with a standard error of {error}{worth}.")
    elif finding.failures:
        lines.append("Their weights are too small or too uneven to give a rate.")
    return lines


def _about_tilted_runs(finding: Finding) -> list[str]:
    details, lines = finding.details, tilted_estimate(finding)
    if finding.verdict == Verdict.REFUTED:
        how = "A command below traces it" if details["trace"] else "trace_run shows it, with the same keywords"
        return [*lines, f"The failure of most weight is tilted run {details['failed_run']:,}. {how}."]
    if finding.verdict == Verdict.UNREFUTED:
        return [*lines, "A way to fail that no run came near could still take the rate above the limit."]
    return [*lines, lack_of_tilted_runs(finding)]


def lack_of_tilted_runs(finding: Finding) -> str:
    """Why they leave a claim inconclusive."""
    details, seen_to = finding.details, finding.details["tail_seen_to"] or 0
    if details["untilted"] and finding.estimate < finding.limit:
        remedy = " If it draws nothing, set deterministic = True on it." * (details["untilted"] == "plain class")
        return f"The {details['untilted']} may fail by draws of its own, which no tilt reaches.{remedy}"
    if finding.runs < details["least_runs"]:
        return f"To be unrefuted it needs {details['least_runs']:,} tilted runs; raise --runs."
    if seen_to <= finding.limit:
        return "That is neither surely above the limit nor clearly below it; raise --seconds or --runs."
    if seen_to > _NO_TAIL:
        return f"{_MAY_MISS} no run comes near failing without failing. Try a larger --delta."
    return (
        f"{_MAY_MISS} they measure the quantity's tail only down to a chance of {seen_to:.2g}. "
        "Raise --seconds, --runs or --delta."
    )


def _family_table(finding: Finding) -> RenderableType:
    words = {True: "yes", False: "no", None: "unsettled"}
    family = finding.details["family"]
    answers = [key for key in ("pays_the_bound", "breaks_the_constraint") if key in family[0]]
    upper = ["upper_bound"] if any(member["upper_bound"] is not None for member in family) else []
    names = ">lower bound", ">mean regret", "interval", *[">upper bound"] * len(upper)
    rows = [
        (
            *(number_text(member["means"].round(4)), finding.limit, member["regret"], tuple(member["interval"])),
            *(member[key] for key in upper),
            *(words[member[key]] for key in answers),
        )
        for member in family
    ]
    table = columns(["means in the hard family", *names, *(key.replace("_", " ") for key in answers)], rows)
    table.columns[0].no_wrap = len(family) <= _MOST_MEANS_ON_A_LINE
    return table
