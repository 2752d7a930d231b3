"""A compiled policy's answer is never truncated in silence."""

import pytest
from regretproof.algorithms import CompiledPolicy, kernel, recommendations
from regretproof.bounds import UserCodeError
from regretproof.verification import simulate

SMALL = {"means": "0.1,0.9,0.5", "runs": 4, "horizon": 9, "workers": 1}


class Answers(CompiledPolicy):
    pauses = deterministic = True

    def attach(self, block):
        block.on("choose", run_by_run, (float(self.setting.params["answer"]),))


class AnswersForAllRuns(Answers):
    def attach(self, block):
        block.on("choose", all_at_once, (float(self.setting.params["answer"]),))


class ThinksAgain(Answers):
    def attach(self, block):
        block.on("choose", all_at_once, (1.7,))
        block.on("choose", all_at_once, (1,))


class Recommends(Answers):
    exposes = ("recommendation",)

    def attach(self, block):
        block.on("choose", all_at_once, (0.0,))
        block.on("update", recommend, (float(self.setting.params["answer"]), recommendations(block)))


@kernel
def run_by_run(state, now):
    for run in range(now.runs):
        now.arm[run] = state[0] if now.t >= 3 else 1


@kernel
def all_at_once(state, now):
    now.arm[: now.runs] = state[0]


@kernel
def recommend(state, now):
    for run in range(now.runs):
        state[1][run] = state[0]


@pytest.mark.parametrize(
    ("policy", "answer", "said"),
    [
        (Answers, 1.7, "Answers chose arm 1.7 in round 3 of run 0"),
        (Answers, -0.5, "chose arm -0.5 in round 3"),
        (Answers, "nan", "chose arm nan in round 3"),
        (Answers, 2.0**32, "chose arm 4294967296.0 in round 3"),
        (AnswersForAllRuns, 1.7, "chose arm 1.7 in round 1"),
        (Recommends, 1.7, "Recommends recommended arm 1.7 in round 1"),
    ],
)
def test_a_fraction_is_refused(policy, answer, said):
    with pytest.raises(UserCodeError, match=f"{said}.*an integer from 0 to 2"):
        simulate(policy, params={"answer": answer}, **SMALL)


def test_a_base_is_checked_too():
    with pytest.raises(UserCodeError, match=r"chose arm 1\.7"):
        simulate("safe-play", base=Answers, params={"answer": 1.7}, alpha=0.5, **SMALL)


@pytest.mark.parametrize("policy", [Answers, AnswersForAllRuns])
def test_an_arm_may_be_kept_in_an_array_of_floats(policy):
    assert simulate(policy, params={"answer": 1.0}, **SMALL).to_json()["pseudo_regret"]["mean"] == 0


def test_only_the_last_answer_of_a_round_counts():
    assert simulate(ThinksAgain, **SMALL).to_json()["pseudo_regret"]["mean"] == 0
