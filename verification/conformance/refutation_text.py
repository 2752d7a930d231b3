"""A refutation in words: what was found, an example, and what the policy may be doing instead."""

import numpy as np
from rich.console import RenderableType

from ...bounds.layout import columns, facts
from ...bounds.statement import number_text
from .diagnosis.examination import Diagnosis
from .events import FrequencyDeviation
from .history import ChoiceWitness
from .long_runs import Outlier
from .probe_runs import ProbeRuns

_MOST_ARMS_SHOWN = 8
_FEWEST_REPEATS_SHOWN = 5
_BY_DRAWS = (
    "The reference gives no probabilities, so copies of it draw on the same history. In the test, an arm's chance "
    "is its share of their draws and your policy's."
)


def evidence(
    trial: ProbeRuns, found: Outlier | FrequencyDeviation | None, diagnosis: Diagnosis
) -> list[RenderableType]:
    """`found` is None where a single choice refutes."""
    rows = [(f"probe {trial.probe.number}", str(trial.probe))]
    if found:
        rows.append(("found", _outlier_text(found) if isinstance(found, Outlier) else departure_text(found)))
    if not (witness := diagnosis.witness):
        return [facts(*rows)]
    place = f"round {witness.round:,} of run {witness.run:,}{_context_text(trial, witness.round)}"
    choice = f"In {place} it played arm {witness.played}"
    if onset := diagnosis.onset:
        example = f"{choice}, {_chance_text(witness, trial.reference.name)}."
        if onset.repeats >= _FEWEST_REPEATS_SHOWN:
            example += f" With these pulls and averages it did so in {onset.repeats:,} of {onset.alike:,} runs."
        rows.append(("method", _BY_DRAWS if witness.draws else ""))
        rows += [("begins", f"In about round {onset.first_round:,}."), ("example", example)]
    else:
        allowed = " or ".join(f"arm {arm}" for arm in np.flatnonzero(witness.expected)[:_MOST_ARMS_SHOWN])
        rows.append(("found", f"{choice}; expected {allowed}."))
    if witness.budget is not None:
        rows.append(("budget", f"{witness.budget:.6g} in that round's test; below 0 means arm 0."))
    recent = ", ".join(f"{arm}→{reward:.4g}" for _, arm, reward in witness.recent)
    rows.append(("history", recent and f"arm→reward, from round {witness.recent[0][0]:,}: {recent}"))
    return [facts(*rows), _arms_table(witness)]


def findings(diagnosis: Diagnosis) -> list[str]:
    if match := diagnosis.match:
        return [f"{match.sentence}: no difference in {match.choices:,} choices."]
    if diagnosis.is_complete:
        ending = f"It matches none of the {diagnosis.rivals_tried} other policies and nearby forms that were tried."
    else:
        ending = "The search for the cause ended early: the time ran out, or the runs were too large to keep."
    return [*diagnosis.symptoms, ending]


def _context_text(trial: ProbeRuns, t: int) -> str:
    contexts = trial.probe.instance.contexts
    kind = "on action set" if trial.probe.instance.linear else "in context"
    return f", {kind} {contexts.sequence[(t - 1) % len(contexts.sequence)]}," if contexts else ""


def _chance_text(witness: ChoiceWitness, reference: str) -> str:
    chance = witness.expected[witness.played]
    if witness.draws:
        return f"which {reference} played in {chance * witness.draws:,.0f} of {witness.draws:,} tries on that history"
    return f"whose chance was {chance:.3g}"


def _rounds_text(first: int, last: int) -> str:
    return f"round {first:,}" if first == last else f"rounds {first:,} to {last:,}"


def departure_text(found: FrequencyDeviation) -> str:
    expected, deviation = number_text(found.expected, 2), number_text(found.standard_deviation, 2)
    return (
        f"In {_rounds_text(found.first_round, found.last_round)} it played {found.event} in {found.observed:,} of "
        f"{found.choices:,} choices; expected {expected} ± {deviation}."
    )


def _outlier_text(found: Outlier) -> str:
    return (
        f"In {_rounds_text(found.first_round, found.last_round)} its two runs earned "
        f"{' and '.join(f'{earned:.4g}' for earned in found.earned)} a round; expected {found.least:.4g} to "
        f"{found.greatest:.4g}, as in all {found.built_in_runs:,} runs of the built-in policy. Look for weights that "
        "underflow or overflow."
    )


def _arms_table(witness: ChoiceWitness) -> RenderableType:
    """With many arms: the one played, and the most expected."""
    order = np.argsort(-np.array(witness.expected), kind="stable")[: _MOST_ARMS_SHOWN - 1].tolist()
    rows = []
    for arm in sorted({witness.played, *order}):
        expected = ("yes" if witness.expected[arm] else "no") if witness.wrong else f"{witness.expected[arm]:.3g}"
        average = number_text(witness.averages[arm] if witness.pulls[arm] else None)
        index = [f"{witness.index[arm]:.8g}"] if witness.index else []
        rows.append(
            (str(arm), f"{witness.pulls[arm]:,}", average, *index, expected, "played" * (arm == witness.played))
        )
    return columns([">arm", ">pulls before", ">average", *([">index"] if witness.index else []), ">expected", ""], rows)
