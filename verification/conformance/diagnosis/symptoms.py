"""Plain patterns in the choices of a policy that no known rule explains."""

from collections.abc import Iterable, Iterator

import numpy as np

from ....bounds.instance.instance import Instance
from ..history import ChoiceWitness
from .index_rules import IndexRule
from .onset import ChoiceTests
from .transcripts import Transcript

_TOO_MANY_FOR_CHANCE = 25
_LONG = 1000
_ROUNDING = 1e-9


def of_a_wrong_choice(witness: ChoiceWitness, instance: Instance) -> Iterator[str]:
    allowed = np.flatnonzero(witness.expected)
    # A default is played again for good reason, and an action vector tells of the others.
    tries_each_arm = instance.alpha is None and not instance.linear
    if tries_each_arm and witness.pulls[witness.played] and not any(witness.pulls[arm] for arm in allowed):
        yield "It plays an arm again before it has tried them all."
    elif witness.round > _LONG:
        right = f"In that run its first {witness.round - 1:,} choices are right."
        yield f"{right} Look for a count that overflows, or a small error that adds up."


def of_an_index(rule: IndexRule, transcripts: Iterable[Transcript]) -> Iterator[str]:
    lower = higher = 0
    for transcript in transcripts:
        leaders = rule.leaders(transcript)
        is_lower = (transcript.arms < leaders.argmax(axis=1))[~(leaders & transcript.is_played).any(axis=1)]
        lower, higher = lower + is_lower.sum(), higher + (~is_lower).sum()
    if lower + higher >= _TOO_MANY_FOR_CHANCE and not (lower and higher):
        yield (
            f"All {lower + higher:,} of its wrong choices go to a {'lower' if lower else 'higher'} arm than the "
            "rule's, as when indices are rounded until they tie, and ties always go one way."
        )


def of_draws(transcript: Transcript, traced: ChoiceTests) -> Iterator[str]:
    counted = traced.counted > 0
    group = np.take_along_axis(traced.group, transcript.arms[:, None], 1)
    chance = np.take_along_axis(traced.chances, group, 1)

    has_stayed = np.logical_and.accumulate((transcript.arms == transcript.arms[-1])[::-1], axis=0)[::-1]
    missed = np.where(counted & has_stayed, 1 - chance[:, 0], 0).sum(axis=0)
    if missed[run := int(missed.argmax())] >= _TOO_MANY_FOR_CHANCE:
        first = int(has_stayed[:, run].argmax()) + 1
        cause = " Look for weights that overflow or underflow." * (first > _LONG)
        yield f"In run {run:,} it plays only arm {transcript.arms[-1, run]} from round {first:,} on.{cause}"

    is_likeliest = traced.chances >= traced.chances.max(axis=1, keepdims=True) * (1 - _ROUNDING)
    others = (traced.chances * ~is_likeliest * counted[:, None]).sum()
    if others >= _TOO_MANY_FOR_CHANCE and np.take_along_axis(is_likeliest, group, 1)[:, 0][counted].all():
        yield f"On this probe it always plays the likeliest arm, where the rule would play others {others:,.0f} times."

    expected = (traced.chances * counted[:, None]).sum(axis=(0, 2))
    for arm in np.flatnonzero((expected >= _TOO_MANY_FOR_CHANCE) & ~transcript.is_played.any(axis=(0, 2)))[:1]:
        yield f"On this probe it never plays arm {arm}, where the rule would about {expected[arm]:,.0f} times."

    if transcript.probe.instance.alpha is not None:
        return
    is_tied = np.isclose(traced.chances, chance, rtol=_ROUNDING, atol=0) & (chance > 0)
    at_ties, numbers = counted & (is_tied.sum(axis=1) > 1), np.arange(is_tied.shape[1])[:, None]
    for end, beyond in ("lowest", numbers < group), ("highest", numbers > group):
        if at_ties.sum() >= _TOO_MANY_FOR_CHANCE and not (is_tied & beyond & at_ties[:, None]).any():
            times = f"all {at_ties.sum():,} times"
            yield f"Ties always go one way: among equally likely arms it played the {end}, {times}."
