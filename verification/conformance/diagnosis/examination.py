"""The course of a diagnosis: the refuting runs and a few short probes are written down, and then explained."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ....algorithms.engine.threads import OutOfTime, Watchdog
from ....bounds.errors import InputError, UserCodeError
from ....bounds.model import Theorem
from ...effort import effort_of_a_run
from ..history import ChoiceWitness
from ..probe_runs import ProbeRuns
from ..reference import Reference
from . import symptoms
from .index_rules import IndexRule
from .onset import Onset, onset, trace, witness_at
from .rivals import Rival, rivals
from .transcripts import Transcript, TranscriptTooLarge

OTHER_PROBES = 16
_CUT_SHORT = OutOfTime, TranscriptTooLarge, InputError, UserCodeError
# In rounds: for the refuting runs, and for each other probe.
_MOST_EFFORT, _EFFORT_RANDOMISED, _EFFORT_DETERMINISTIC = 200_000, 16_000, 1000


@dataclass(frozen=True)
class Match:
    """Another rule, from which no difference showed in this many choices. `change` is how it differs from its name."""

    name: str
    variant: str | None
    base: str | None
    choices: int
    params: Mapping[str, Any] = field(default_factory=dict)
    change: str | None = None

    def __str__(self) -> str:
        variant = "" if self.variant in (None, Theorem.variant) else f", variant {self.variant}"
        given = "".join(f" at {name} = {value:g}" for name, value in self.params.items())
        return f"{self.name}{f' around {self.base}' if self.base else variant}{given}"

    @property
    def sentence(self) -> str:
        rule = f"uniformly at random, as {self} does" if self.name == "equal-split" else f"as {self} does"
        return f"It plays {f'as {self} would {self.change}' if self.change else rule}"


@dataclass
class Diagnosis:
    """`witness` is the first wrong choice or, for a randomised policy, a choice from the `onset` of its departure."""

    witness: ChoiceWitness | None = None
    onset: Onset | None = None
    match: Match | None = None
    symptoms: list[str] = field(default_factory=list)
    rivals_tried: int = 0
    is_complete: bool = False


class _Transcripts:
    """Each is written when it is first needed. The refuting runs come first, unless they are long."""

    def __init__(self, refuting: Transcript, others: Iterator[ProbeRuns], watch: Watchdog, seconds: float) -> None:
        self._others, self._watch, self._seconds_left = others, watch, seconds
        is_short = refuting.arms.size <= _EFFORT_RANDOMISED
        self._written, self._last = [refuting] * is_short, [refuting] * (not is_short)

    def __iter__(self) -> Iterator[Transcript]:
        place = 0
        while place < len(self._written) or self._write_another():
            yield self._written[place]
            place += 1
        yield from self._last

    def _write_another(self) -> bool:
        while self._seconds_left > 0 and (trial := next(self._others, None)):
            started = time.time()
            watch = replace(self._watch, deadline=min(self._watch.deadline, started + self._seconds_left))
            effort = _EFFORT_DETERMINISTIC if trial.reference.policy.deterministic else _EFFORT_RANDOMISED
            runs = max(1, int(effort / trial.effort_of_a_run))
            try:
                self._written.append(Transcript.of(trial, range(runs), trial.probe.rounds, watch))
                return True
            except _CUT_SHORT:
                continue
            finally:
                self._seconds_left -= time.time() - started
        return False


def diagnose(
    reference: Reference, refuting: ProbeRuns, others: Iterator[ProbeRuns], watch: Watchdog, seconds: float
) -> Diagnosis:
    """What can be found by the deadline. The policy plays the `others` for at most these `seconds`."""
    found, departure = Diagnosis(refuting.witness), None
    if wrong := refuting.witness:
        runs, rounds = range(wrong.run, wrong.run + 1), wrong.round
        found.symptoms += symptoms.of_a_wrong_choice(wrong, refuting.probe.instance)
    else:
        departure = refuting.departure
        assert departure
        rounds = departure.last_round
        affordable = max(1, int(_MOST_EFFORT / effort_of_a_run(refuting.probe.instance, rounds)))
        runs = range(min(refuting.runs, affordable))
    with suppress(*_CUT_SHORT):
        transcript = Transcript.of(refuting, runs, rounds, watch)
        if departure:
            traced = trace(transcript, refuting.reference.policy, departure.event, watch)
            found.onset = onset(transcript, traced, departure)
            found.witness = witness_at(found.onset, transcript, traced, refuting.reference.policy, watch)
            found.symptoms += symptoms.of_draws(transcript, traced)
        transcripts = _Transcripts(transcript, others, watch, seconds)
        for rival in rivals(reference, transcripts):
            found.rivals_tried += 1
            if match := _match(rival, reference, transcripts, watch):
                found.match = match
                break
        if found.match:
            found.symptoms.clear()
        elif reference.index is not None:
            found.symptoms += symptoms.of_an_index(IndexRule(reference, reference.index), transcripts)
        found.is_complete = True
    return found


def _match(rival: Rival, reference: Reference, transcripts: Iterable[Transcript], watch: Watchdog) -> Match | None:
    """The rival must agree wherever it can play, and that must include runs on which the reference does not."""
    compared: dict[Transcript, int] = {}
    for transcript in transcripts:
        with suppress(InputError, UserCodeError):
            if (choices := rival.agreement(transcript, watch)) is None:
                return None
            compared[transcript] = choices
    if not any(Rival.of(reference).agreement(each, watch) is None for each in compared if compared[each]):
        return None
    other = rival.reference
    params = {} if other.params == reference.params else other.params
    variant = other.theorem.variant if other.theorem else None
    return Match(other.name, variant, other.base, sum(compared.values()), params, rival.change)
