from dataclasses import replace

from regretproof.bounds import Holds, theorem
from regretproof.verification import stress, verify


def test_a_bound_on_the_mean_is_refuted_as_one_on_every_run():
    ucb1 = theorem("ucb1")
    stated = replace(ucb1, name="mine", claims=[replace(ucb1.claim("regret"), holds=Holds.ON_EVERY_RUN)])
    result = stress(stated, means=(0.25, 0.75), horizon=400, seconds=600, workers=1)
    assert result.verdict == "refuted" and result.counterexample["sampling"] == "tilted"
    assert verify(stated, workers=1, **result.counterexample).verdict == "refuted"
