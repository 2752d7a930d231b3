"""`stress`: search a theorem's instances for one on which a claim fails."""

import math
import time
from collections.abc import Sequence
from typing import Any, Unpack

from ...algorithms.engine.engine import Engine
from ...bounds import references
from ...bounds.free_constant import FreeConstant
from ...bounds.instance.keywords import InstanceKeywords
from ...bounds.instance.values import whole
from ...bounds.model import Theorem
from ...bounds.scalars import read_seed
from ..options import ERROR_RATE, SECONDS, read_error_rate, read_seconds
from ..output import FolderName, Formats, saved, start_command
from ..output.progress import showing_progress
from ..search.constant_search import ConstantSearch
from ..search.counterexample_search import CounterexampleSearch
from ..search.runner import TrialRunner
from ..search.stress_result import Effort, Stress, outcomes_of
from ..spaces.query import TheoremQuery


def stress(
    theorem: str | Theorem,
    *,
    variant: str | None = None,
    claim: str | Sequence[str] | None = None,
    bound: Any = None,
    fit: str | None = None,
    policy: Any = None,
    params: Any = None,
    base: Any = None,
    base_regret: Any = None,
    seconds: float | None = None,
    tries: int | None = None,
    error_rate: float = ERROR_RATE,
    seed: int = 0,
    workers: int | None = None,
    patience: float | None = None,
    progress: bool | None = None,
    out: FolderName | None = None,
    format: Formats = None,
    **instance: Unpack[InstanceKeywords],
) -> Stress:
    """Search for a counterexample, shrink it, and confirm it on fresh seeds.

    The keywords are those of `verify`, and every part of an instance that is given is held fixed. The search ends
    with a find, or when it has made its effort: a fixed amount of work, or else `tries` instances. If `seconds` end
    first, it is inconclusive. A true claim is refuted with chance at most `error_rate`.

    `fit` names a free constant in the bound. The result is then about the weakest claim that could be refuted.
    """
    folder = start_command(out, format)
    what: dict[str, Any] = {"variant": variant, "claim": claim, "bound": bound, "policy": policy, "params": params}
    what |= {"base": base, "base_regret": base_regret, **instance}
    error_rate, seconds = read_error_rate(error_rate), read_seconds(seconds)
    most_instances = math.inf if tries is None else whole("tries", tries, 1, 10**9)
    free = None if fit is None else FreeConstant.read(fit, references.theorem(theorem, variant), claim, bound)
    query = TheoremQuery(theorem, {**what, **(free.at(1) if free else {})})
    seed, engine, stages = read_seed(seed), Engine.of(workers, patience), math.ceil(seconds / SECONDS)
    runner, started = TrialRunner(query, engine, seed), time.time()
    with showing_progress(engine, f"{query.theorem.name}, seconds", progress) as meter:
        runner.show_seconds(meter, seconds)
        if free:
            constants = ConstantSearch(free, runner, error_rate, seed, most_instances)
            search, fitted = constants.search, constants.run(seconds, stages)
        else:
            search, fitted = CounterexampleSearch(runner, error_rate, seed, most_instances), None
            search.run(seconds, stages)
    outcomes = outcomes_of(search, error_rate, engine)
    counts = runner.instances, runner.runs, runner.rounds, runner.longest_horizon
    done, needed = (runner.work, search.work_needed) if tries is None else (runner.instances, most_instances)
    unit = "units of work" if tries is None else "instances"
    tilted = len(runner.tilted_deltas), min(runner.tilted_deltas, default=None)
    effort = Effort(time.time() - started, *counts, done, needed, unit, search.made_the_effort, *tilted)
    usual = search.first.experiment.revised(bound=runner.query.asked["bound"]) if free else search.first.experiment
    return saved(Stress(runner.query, usual, outcomes, effort, seed, error_rate, fitted), folder)
