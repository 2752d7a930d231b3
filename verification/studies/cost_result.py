"""The analyst's answer: what a budget costs on the user's data, and in what sense it holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from ...bounds.instance.extremes import pseudo_regret_range
from ...bounds.instance.rewards import Oblivious
from ...bounds.layout import facts, product_version, stamp, strict
from ...bounds.replay import command
from ...bounds.statement import number_text, percent_text
from ...bounds.wording import listed
from ..output import Chart, Panel, Record, Table
from ..output.tables import printed
from .cells import Outcome
from .cost_intervals import CostIntervals, Interval
from .cost_plan import CostPlan
from .cost_policies import CUCB2, DEFAULT_ONLY, GUARDED, UNGUARDED, policy_options
from .result import Row, Study
from .sampling_error import CONFIDENCE

_MOST_ARMS_LISTED, _MOST_ALPHAS_APART = 12, 4


@dataclass(frozen=True, repr=False, eq=False)
class Cost(Study):
    """What a budget costs. `rows` has one for each alpha and policy, with totals in the data's own units."""

    plan: CostPlan
    outcomes: Sequence[Outcome]
    intervals: CostIntervals

    _sources = ("plan", "outcomes", "intervals")

    @cached_property
    def unit(self) -> float:
        return self.plan.high - self.plan.low

    @cached_property
    def means(self) -> Any:
        return self.plan.low + self.unit * np.asarray(self.plan.instance.means)

    @cached_property
    def default(self) -> str:
        return self.plan.instance.arm_names[0]

    @cached_property
    def possibly_best(self) -> list[str]:
        leaders = self.plan.limits.possibly_best if self.plan.limits else [int(self.means.argmax())]
        return [self.plan.instance.arm_names[arm] for arm in leaders]

    @property
    def best(self) -> str | None:
        return self.possibly_best[0] if len(self.possibly_best) == 1 else None

    @cached_property
    def rows(self) -> list[Row]:
        return [self._row(*place, outcome) for place, outcome in zip(self.plan.places, self.outcomes, strict=True)]

    def _row(self, alpha: float, policy: str, outcome: Outcome) -> Row:
        summaries, unit = outcome["summaries"], self.unit
        regret, received = summaries["pseudo_regret"], summaries["lowest_budget_in_rewards"]
        at_stake = self.plan.instance.horizon * float(self.means.max() - self.means[0])
        gain = at_stake - regret["mean"] * unit
        low, high = self.intervals.cost(alpha, policy)
        gain_low, gain_high = (
            (0, 0) if policy == DEFAULT_ONLY else self.intervals.advantage(alpha, policy, DEFAULT_ONLY)
        )
        levels = {"median": "median", "q95": "q05", "q99": "q01", "greatest": "least"}
        return {
            "alpha": alpha,
            "policy": policy,
            "cost": regret["mean"] * unit,
            "cost_se": regret["se"] * unit if regret["least"] < regret["greatest"] else 0.0,
            "cost_low": low * unit,
            "cost_high": high * unit,
            "gain_over_default": 0.0 if abs(gain) < 1e-9 * at_stake else gain,
            "gain_low": gain_low * unit,
            "gain_high": gain_high * unit,
            "default_share": summaries["default_share"]["mean"],
            **{f"shortfall_{name}": max(0.0, -received[level]) * unit for name, level in levels.items()},
            "runs_below_in_rewards": received["share_below_0"],
            "runs_below_in_means": summaries["lowest_budget_in_means"]["share_below_0"],
        }

    def row(self, alpha: float, policy: str = GUARDED) -> Row:
        return {(row["alpha"], row["policy"]): row for row in self.rows}[alpha, policy]

    @cached_property
    def bounds(self) -> list[Row]:
        """Conservative UCB's least bound on the cost, beside the most that any policy could cost."""
        rows, most = [], pseudo_regret_range(self.plan.instance)[1] * self.unit
        for alpha, applied in self.plan.applied.items():
            claims = [
                claim
                for claim in applied.theorem.claims
                if "pseudo_regret" in claim.quantity.measures(applied.instance)
            ]
            bound = min(applied.value(claim.bound) for claim in claims) * self.unit
            rows.append({"alpha": alpha, "bound": bound, "largest_possible": most, "vacuous": bound >= most})
        return rows

    @cached_property
    def title(self) -> str:
        return self.plan.config.title or f"What it costs never to fall far below {self.default}"

    @cached_property
    def doubt(self) -> str:
        """What the data leave open about the best arm, if anything."""
        names, arms = self.possibly_best, self.plan.instance.arms
        if len(names) == arms:
            return (
                f"These data cannot tell the {arms:,} arms apart. All may have the same mean, and then every policy "
                "costs 0. Go by the intervals: the estimates take chance differences for real ones."
            )
        candidates = listed(names, _MOST_ARMS_LISTED)
        return "" if self.best else f"These data cannot tell which arm is best: it may be any of {candidates}."

    @cached_property
    def extra_costs(self) -> dict[float, Interval]:
        """For each alpha, the interval for what Conservative UCB costs more than UCB."""
        found = {alpha: self.intervals.advantage(alpha, UNGUARDED, GUARDED) for alpha in self.plan.alphas}
        return {alpha: (low * self.unit, high * self.unit) for alpha, (low, high) in found.items()}

    def answer(self, alpha: float) -> str:
        guarded, free, idle = (self.row(alpha, policy) for policy in (GUARDED, UNGUARDED, DEFAULT_ONLY))
        least, most = self.extra_costs[alpha]
        against_free = _compared(free["cost"] - guarded["cost"], -most, -least)
        against_idle = _compared(guarded["gain_over_default"], guarded["gain_low"], guarded["gain_high"])
        low, high = (end * self.unit for end in self.intervals.advantage(alpha, CUCB2, GUARDED))
        against_guarded = _compared(guarded["cost"] - self.row(alpha, CUCB2)["cost"], low, high)
        return (
            f"Conservative UCB earns {against_free} than UCB, which keeps no budget, and {against_idle} than "
            f"{self.default} alone. It gives {percent_text(guarded['default_share'])} of the rounds to {self.default}. "
            f"Its expected total fell below the line in {percent_text(guarded['runs_below_in_means'])} of the runs. "
            f"The rewards actually received did in {percent_text(guarded['runs_below_in_rewards'])} (by luck, "
            f"{self.default} alone did in {percent_text(idle['runs_below_in_rewards'])}), and in 95% of the runs they "
            f"were never more than {number_text(guarded['shortfall_q95'], 3)} short. "
            f"CUCB2, with the same guarantee, earns {against_guarded} than Conservative UCB."
        )

    @cached_property
    def caveats(self) -> list[tuple[str, str]]:
        instance, default = self.plan.instance, self.default
        assert isinstance(instance.rewards, Oblivious)
        least, most = (ends[0, 0] for ends in instance.rewards.support())
        safe_play = (
            f"{default} does, so Safe-Play keeps the budget in the rewards received on every run."
            if least == most
            else f"{default}'s rewards vary, so here it has no guarantee, and its row is only a measurement."
        )
        # The note on the range does not apply, since alpha and every amount here are in the data's own units.
        on_data = "The rates given are taken as true."
        if (data := self.plan.data) and self.plan.limits:
            only = (
                "Only the intervals allow for the data's sampling error; the other figures are at the observed means."
            )
            on_data = " ".join([*data.notes, data.sampling_note, only])
        on_trust = dict.fromkeys(sentence for outcome in self.outcomes for sentence in outcome["on_trust"])
        return [
            (
                "Conservative UCB",
                f"Its budget concerns means: with probability {percent_text(1 - instance.delta)} or more, the expected "
                "rewards of the arms played never add up to less than the line. The rewards actually received can, "
                f'and often do. It is told {default}\'s true mean; the row "default learned" is not.',
            ),
            ("Safe-Play", f"Its budget needs a default that pays the same constant every time. {safe_play}"),
            *((policy.label, policy.caveat) for policy in self.plan.policies.values() if policy.caveat),
            ("The data", f"{on_data} The rates never change, and each reward is seen before the next round."),
            ("The bounds", self._about_bounds()),
            *(("On trust", sentence) for sentence in on_trust),
        ]

    def _about_bounds(self) -> str:
        largest = number_text(self.bounds[0]["largest_possible"], 3)
        said = [
            f"{number_text(row['bound'], 3)} at alpha {row['alpha']:g}{' (vacuous)' * row['vacuous']}"
            for row in self.bounds
        ]
        return (
            f"At these means, Conservative UCB's theorem bounds its cost by {', '.join(said)}, and no policy "
            "can cost more than "
            f"{largest}. At real conversion rates such bounds are vacuous or far "
            "too large, so this answer rests on measurement."
        )

    @property
    def _errors_covered(self) -> str:
        return "the data's sampling error and the simulation's" if self.plan.limits else "the simulation's error"

    def _facts(self) -> list[tuple[str, str]]:
        plan, instance = self.plan, self.plan.instance
        arms = [f"{name} {mean:.4g}" for name, mean in zip(instance.arm_names, self.means, strict=True)]
        more = f"; and {len(arms) - _MOST_ARMS_LISTED:,} more" if len(arms) > _MOST_ARMS_LISTED else ""
        runs = f"{plan.runs:,} simulated runs of {instance.horizon:,} rounds each; delta {instance.delta:g}"
        best = f"the best arm, {self.best}" if self.best else "the best arm"
        return [
            (
                "mean rewards",
                f"{arms[0]} (the default); {'; '.join(arms[1:_MOST_ARMS_LISTED])}".removesuffix("; ") + more,
            ),
            ("the line", f"After t rounds, (1 - alpha) of what {self.default} is expected to earn in t rounds."),
            ("cost", f"The expected total reward given up against always playing {best}."),
            (
                "from, to",
                f"A {CONFIDENCE:.0%} interval, which covers {self._errors_covered}. So do the ranges in the text.",
            ),
            ("shortfall", "The furthest that a run's total of rewards actually received ever falls below the line."),
            ("% short", "The runs that ever fall below the line: in the rewards received, and in their means."),
            ("runs", f"{runs}; sigma {instance.sigma:g}; {stamp(plan.seed)}"),
        ]

    def _heading(self, alpha: float) -> str:
        return f"Never more than {100 * alpha:g}% below {self.default} (alpha {alpha:g})"

    def _table(self, alpha: float) -> Table:
        own = [row for row in self.rows if row["alpha"] == alpha]
        # No share of the runs is rounded to 0 or to 100.
        of_runs = max(0, math.ceil(math.log10(self.plan.runs)) - 2)
        widest, largest = max(row["cost_high"] - row["cost_low"] for row in own), max(row["cost"] for row in own)
        of_cost = _decimals(min(widest, largest) or widest or largest / 100, 2)
        of_shortfall = _decimals(max(row["shortfall_greatest"] for row in own), 4)
        rows = [
            {
                "": self.plan.policies[row["policy"]].label,
                "cost": round(row["cost"], of_cost),
                "from": round(row["cost_low"], of_cost),
                "to": round(row["cost_high"], of_cost),
                "% on default": round(100 * row["default_share"], 1),
                "shortfall: median": round(row["shortfall_median"], of_shortfall),
                "95%": round(row["shortfall_q95"], of_shortfall),
                "worst": round(row["shortfall_greatest"], of_shortfall),
                "% short": round(100 * row["runs_below_in_rewards"], of_runs),
                "% in means": round(100 * row["runs_below_in_means"], of_runs),
            }
            for row in own
        ]
        return Table.of_rows(f"alpha {alpha:g}", rows, f"{self._heading(alpha)}. {self.answer(alpha)}", shown=True)

    def _data(self) -> dict[str, Any]:
        plan = self.plan
        report: Row = {
            "kind": "cost",
            "title": self.title,
            "instance": {**plan.instance.to_json(), "alpha": plan.alphas},
        }
        report |= {"means": self.means, "default_arm": self.default, "best_arm": self.best, "runs": plan.runs}
        report |= {"seed": plan.seed, "version": product_version(), "rows": self.rows, "bounds": self.bounds}
        report |= {"possibly_best": self.possibly_best, "doubt": self.doubt or None, "confidence": CONFIDENCE}
        report["answers"] = [
            {"alpha": alpha, "text": self.answer(alpha), "extra_cost_interval": self.extra_costs[alpha]}
            for alpha in plan.alphas
        ]
        report["caveats"] = [f"{topic}: {text}" for topic, text in self.caveats]
        return strict(report)

    def _panel(self, column: str, ylabel: str, factor: float = 1) -> Panel:
        alphas, series = self.plan.alphas, []
        for policy, compared in self.plan.policies.items():
            rows = [self.row(alpha, policy) for alpha in alphas]
            y, low, high = (np.array([row[name] for row in rows]) for name in (column, "cost_low", "cost_high"))
            bars = {"low": low, "high": high} if column == "cost" else {}
            series.append({"label": compared.label, "y": factor * y, **bars})
        x = [100 * alpha if len(alphas) > _MOST_ALPHAS_APART else f"{100 * alpha:g}" for alpha in alphas]
        xlabel = f"% allowed below {self.default}"
        return Panel("sweep", x=x, series=series, xlabel=xlabel, ylabel=ylabel, yscale="linear")

    def _attachments(self) -> dict[str, Any]:
        plan = self.plan
        panels = [
            self._panel("cost", "mean cost"),
            self._panel("default_share", "% of rounds on the default", 100),
            self._panel("shortfall_q95", "shortfall, 95% quantile"),
        ]
        runs = f"{plan.runs:,} runs of {plan.instance.horizon:,} rounds; {stamp(plan.seed)}"
        subtitle = f"{self.doubt} {runs}; mean rewards {dict(self._facts())['mean rewards']}".lstrip()
        caption = f"Bars on the mean cost are {CONFIDENCE:.0%} intervals, which cover {self._errors_covered}."
        answer = f"{self._heading(plan.alphas[-1])}: {self.answer(plan.alphas[-1])}"
        tidy = [Table.of_rows("points", self.rows), Table.of_rows("bounds", self.bounds)]
        return {
            "summary": " ".join(filter(None, (plan.config.description.strip(), self.doubt, answer))),
            "facts": [*self._facts(), *self.caveats],
            "tables": [*map(self._table, plan.alphas), *tidy],
            "charts": [Chart("cost", panels, self.title, subtitle, caption)],
            "arrays": {"cost": self.unit * np.array([outcome["values"] for outcome in self.outcomes])},
        }

    def _describe(self) -> Record:
        sections: list[RenderableType] = [Text(self.doubt, "bold yellow")] if self.doubt else []
        for alpha in self.plan.alphas:
            answer = Padding(Text(self.answer(alpha)), (0, 0, 1, 2))
            sections.append(Group(Text(self._heading(alpha), "bold"), answer, printed(self._table(alpha))))
        return Record(
            self.title,
            self._data(),
            facts=[("", " ".join(self.plan.config.description.split())), *self._facts()],
            command=self.command,
            study_file=self.file_text,
            sections=[*sections, Group(Text("In what sense this holds", "bold"), facts(*self.caveats))],
        )


def _decimals(value: float, digits: int) -> int:
    """Those that show this many digits of the value."""
    return max(0, digits - 1 - math.floor(math.log10(value))) if value > 0 else 0


def _compared(estimate: float, low: float, high: float) -> str:
    """A difference in words, which name a direction only if its whole interval has it."""
    if low < 0 < high:
        return f"between {number_text(-low, 3)} less and {number_text(high, 3)} more"
    if low == high == 0:
        return "neither more nor less"
    least, most = sorted((abs(low), abs(high)))
    ends = f"{number_text(least, 3)} to {number_text(most, 3)}"
    return f"{number_text(abs(estimate), 3)} ({ends}) {'more' if high > 0 else 'less'}"


def cost_command(plan: CostPlan) -> list[str] | None:
    instance = replace(plan.instance, options={**plan.instance.options, "alpha": ",".join(map(str, plan.alphas))})
    return command("cost", instance.arguments(), policy_options(plan.config.policies), runs=plan.runs, seed=plan.seed)
