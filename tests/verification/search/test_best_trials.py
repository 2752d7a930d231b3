import numpy as np
from regretproof.algorithms.engine.engine import Engine
from regretproof.verification.search.best_trials import Stratum
from regretproof.verification.search.counterexample_search import CounterexampleSearch
from regretproof.verification.search.runner import TrialRunner
from regretproof.verification.spaces.query import TheoremQuery


def test_a_suspect_outlasts_a_better_trial_of_its_stratum_until_it_is_settled():
    runner = TrialRunner(TheoremQuery("exp3", {"bound": "1"}), Engine(1), 0)
    best = CounterexampleSearch(runner, 1e-3, 0, np.inf).best_trials
    (claim,) = best.claims

    def played(runs, gap):
        point = runner.query.space.point({"source": "means", "arms": 2, "mean": 0.2, "gap": gap, "horizon": 200})
        runner.run(trial := runner.trial(runner.candidate(point), claim), runs)
        best.keep_if_best(trial, claim)
        return trial

    both = played(1, 0.3), played(200, 0.5)
    assert Stratum.of(both[0], claim) == Stratum.of(both[1], claim)
    (leader,) = best.of(claim)
    assert best.suspects(claim) == list(both)
    (other,) = set(both) - {leader}
    best.replace(other, played(200, 0.007), claim)
    assert best.of(claim) == best.suspects(claim) == [leader]
