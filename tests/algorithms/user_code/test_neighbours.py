"""A kernel that takes another run's state or draws is refused on every seed, however seldom that changes a choice."""

import pytest
from regretproof.algorithms import CompiledPolicy, kernel, uniform
from regretproof.bounds.errors import UserCodeError
from regretproof.verification import simulate

FAR_APART = {"means": "0.9,0.1", "noise": "bernoulli", "horizon": 3000, "runs": 16, "workers": 1}
OWN, FIRST, LAST, BEFORE = range(4)


@kernel
def place_read(source, run, now):
    return run if source == OWN else 0 if source == FIRST else now.runs - 1 if source == LAST else max(0, run - 1)


@kernel
def commit(state, now):
    """After 2,000 rounds to the better arm, or with a chance of one in a million to arm 1."""
    totals, stream, learns_from, draws_from = state
    for run in range(now.runs):
        if now.t <= 2000:
            now.arm[run] = now.t % 2
        else:
            place = place_read(learns_from, run, now)
            strays = uniform(stream, place_read(draws_from, run, now)) < 1e-6
            now.arm[run] = strays or totals[1, place] > totals[0, place]


@kernel
def add_up(state, now):
    for run in range(now.runs):
        state[0][now.arm[run], run] += now.reward[run] * (now.t <= 2000)


class ExploreThenCommit(CompiledPolicy):
    def attach(self, block):
        params = self.setting.params
        state = block.per_arm(0.0), block.stream("policy"), params["learns_from"], params["draws_from"]
        block.on("choose", commit, state)
        block.on("update", add_up, state)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("learns_from", "draws_from"), [(FIRST, OWN), (LAST, OWN), (BEFORE, OWN), (OWN, FIRST), (OWN, LAST)]
)
def test_a_kernel_that_reads_another_run_is_refused(learns_from, draws_from, seed):
    params = {"learns_from": learns_from, "draws_from": draws_from}
    with pytest.raises(UserCodeError, match=r"not independent.*index every array with the run"):
        simulate(ExploreThenCommit, params=params, seed=seed, **FAR_APART)


def test_a_kernel_that_keeps_to_its_run_plays():
    result = simulate(ExploreThenCommit, params={"learns_from": OWN, "draws_from": OWN}, **FAR_APART)
    assert result.to_json()["pseudo_regret"]["mean"] == pytest.approx(800)


@kernel
def commit_past_earlier_runs(state, now):
    """Its best total so far is set above the loop over runs, so only a neighbour that earned more sways a run."""
    totals, top = state[0], -1.0
    for run in range(now.runs):
        now.arm[run] = now.t % 2 if now.t <= 2000 else 0
        for arm in range(now.arms if now.t > 2000 else 0):
            if totals[arm, run] > top:
                top, now.arm[run] = totals[arm, run], arm


class Hoisted(CompiledPolicy):
    def attach(self, block):
        block.on("choose", commit_past_earlier_runs, state := (block.per_arm(),))
        block.on("update", add_up, state)


@pytest.mark.parametrize("seed", range(3))
def test_a_late_effect_of_like_neighbours_is_refused(seed):
    with pytest.raises(UserCodeError, match=r"not independent.*round 2,001"):
        simulate(Hoisted, seed=seed, **FAR_APART | {"means": "0.5,0.6", "horizon": 20_000})
