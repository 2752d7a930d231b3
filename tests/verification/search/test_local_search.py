import math
from random import Random

from regretproof.algorithms.engine.engine import Engine
from regretproof.verification.search.counterexample_search import CounterexampleSearch
from regretproof.verification.search.local_search import LocalSearch
from regretproof.verification.search.runner import TrialRunner
from regretproof.verification.spaces.query import TheoremQuery


def test_a_few_failures_at_many_times_delta_get_runs_until_they_are_no_chance():
    asked = {"bound": "sigma*sqrt(2/t)", "delta": 0.1, "horizon": 100, "noise": "gaussian"}
    runner = TrialRunner(TheoremQuery("confidence-sequence", asked), Engine(1), 0)
    whole = CounterexampleSearch(runner, 1e-3, 0, math.inf)
    best = whole.best_trials
    (claim,) = best.claims

    def keep(trial):
        best.keep_if_best(trial, claim)

    runner.run(trial := runner.trial(whole.first.candidate), 1)
    keep(trial)
    assert trial.ratios[claim].ratio > 2 and not best.suspects(claim)
    LocalSearch(runner, best, whole.first, Random(0), keep, lambda: 1.0).repeat_chance_failures(claim)
    assert best.suspects(claim) == [trial]
