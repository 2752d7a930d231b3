import numpy as np
import pytest
from regretproof.algorithms.engine.engine import Engine
from regretproof.verification.search.counterexample_search import CounterexampleSearch
from regretproof.verification.search.frequent_lock_on import FrequentLockOnSearch
from regretproof.verification.search.runner import TrialRunner
from regretproof.verification.spaces.query import TheoremQuery


@pytest.mark.parametrize(
    ("keywords", "is_suspect"), [({"policy": "index:mean + sqrt(2*log(1/delta)/pulls)"}, True), ({}, False)]
)
def test_an_index_without_its_union_bound_is_a_suspect(keywords, is_suspect):
    runner = TrialRunner(TheoremQuery("ucb-high-probability", keywords), Engine(1), 0)
    best = CounterexampleSearch(runner, 1e-3, 0, np.inf).best_trials
    search = FrequentLockOnSearch(runner, best, "regret")
    for _ in range(4):
        search.step()
    assert best.of("regret") and bool(best.suspects("regret")) == is_suspect
