"""Users' own things, from their files, on the command line."""

import importlib
import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from regretproof.algorithms.engine import engine
from regretproof.cli.main import run
from regretproof.verification import simulate

FILE = Path(__file__).with_name("own_things.py")
THEOREM = f"{Path(__file__).parents[3]}/examples/draft_paper/reserve_theorem.py:RESERVE_UCB"
SMALL = ["--runs", "20", "--horizon", "60", "--seed", "5"]
COMMAND = [sys.executable, "-c", "from regretproof.cli.main import main; main()"]


@pytest.fixture(autouse=True)
def processes_even_for_small_jobs(monkeypatch):
    monkeypatch.setattr(engine, "_LEAST_ROUNDS_FOR_PROCESSES", 0)


@pytest.fixture
def command(capsys):
    def call(words, *more):
        code = run([*(word.replace("@", f"{FILE}:").replace("THEOREM", THEOREM) for word in words.split()), *more])
        return code, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    "words",
    [
        "simulate @Greedy",
        "simulate @InTurn",
        "simulate safe-play --base @Greedy",
        "simulate exp3 --adversary @AvoidLast",
        "simulate ucb --noise @Triangular --sigma 0.5",
        "verify exp3 --policy @Greedy",
        "verify THEOREM",
    ],
)
def test_it_works_alike_with_one_worker_and_two(command, words):
    one, two = (command(words, *SMALL, "--json", "--workers", workers) for workers in "12")
    assert one[0] in (0, 3), one
    assert json.loads(one[1]) == json.loads(two[1])


@pytest.mark.parametrize("words", ["@Greedy", "safe-play --base @Greedy"])
def test_a_run_is_the_same_alone_as_among_others(command, words):
    alone = [json.loads(command(f"simulate {words} --horizon 60 --json --trace --run {run}")[1]) for run in range(3)]
    together = json.loads(command(f"simulate {words} --horizon 60 --json --runs 3 --workers 1")[1])
    means = np.array(together["instance"]["means"])
    regrets = [(means.max() - means[each["trace"]["arm"]]).sum() for each in alone]
    assert together["pseudo_regret"]["mean"] == pytest.approx(np.mean(regrets))


def test_own_things_are_really_played(command):
    in_turn = json.loads(command("simulate @InTurn --means 1,0,0 --horizon 30 --runs 2 --json")[1])
    assert in_turn["pseudo_regret"]["mean"] == 20
    avoided = json.loads(command("simulate fixed-arm --adversary @AvoidLast --horizon 30 --runs 2 --json")[1])
    assert avoided["regret"]["mean"] == 30
    noisy = json.loads(command("simulate fixed-arm --noise @Triangular --sigma 1 --horizon 600 --trace --json")[1])
    assert np.var(noisy["trace"]["reward"]) == pytest.approx(1 / 6, rel=0.2)


def first_doomed_run(command):
    traced = (command(f"simulate @Raises --horizon 9 --seed 5 --trace --run {run}")[0] for run in range(20))
    return next(run for run, code in enumerate(traced) if code)


@pytest.mark.parametrize(
    ("policy", "worker_counts", "said"),
    [
        ("Raises", "12", r"Raises.choose raised PLACE:\nTraceback.*in misbehave\n    return 1 / 0.*ZeroDivisionError"),
        ("Exits", "1", r"Exits.choose raised PLACE:.*SystemExit"),
        ("Impossible", "12", r"Impossible.choose returned 3 PLACE, but must return an arm: an integer from 0 to 2"),
        ("Fractional", "1", r"Fractional.choose returned 1.0 PLACE"),
        ("Hangs", "12", r"Hangs.choose has not returned for 1 s, PLACE.*--patience.*own_things.py.*in misbehave"),
    ],
)
def test_a_fault_names_its_run_and_shows_only_the_users_code(command, policy, worker_counts, said):
    patience, doomed = ["--patience", "1"] if policy == "Hangs" else [], first_doomed_run(command)
    for workers in worker_counts:
        code, out, error = command(f"simulate @{policy}", *SMALL, "--workers", workers, *patience)
        assert (code, out) == (4, "") and doomed > 0
        assert re.search(said.replace("PLACE", f"in round 7 of run {doomed}, with seed 5"), error, re.DOTALL), error
        assert set(re.findall(r'File "(.*?)"', error)) <= {str(FILE.resolve())}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("simulate @InTurn --param period=7", "InTurn chose arm 3 in round 4 of run 0, with seed 5"),
        ("simulate @NoChoice", "NoChoice chooses no arm"),
        ("simulate exp3 --adversary @PaysTooMuch", "in round 7 of run 0, with seed 5, but must return 3 rewards in"),
        ("simulate ucb --noise @NotANumber --sigma 1", "NotANumber.reward returned nan in round 1 of run 0"),
        ("simulate safe-play --base @Raises --param share=1", "Raises.choose raised in round"),
    ],
)
def test_other_own_things_fail_as_clearly(command, words, said):
    code, _, error = command(words, *SMALL, "--workers", "1")
    assert code == 4 and said in error, error


def test_a_hang_is_not_hidden_by_the_deadline(command):
    code, _, error = command("verify exp3 --policy @Hangs --horizon 60 --seconds 0.3 --patience 1.5 --workers 1")
    assert code == 4 and "has not returned" in error


def test_runs_that_share_a_generator_are_not_copies_of_each_other():
    regret = simulate(f"{FILE}:SharesAGenerator", runs=2, workers=2, horizon=2000, means="0,0.31,0.9").pseudo_regret
    assert regret.least != regret.greatest


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("generator", ["random", "numpy.random"])
def test_seeding_a_global_generator_does_not_repeat_runs(generator, workers):
    class Seeds:
        def __init__(self, setting, rng):
            self.module = importlib.import_module(generator)
            self.module.seed(42)

        def choose(self, context):
            return int(3 * self.module.random())

        def update(self, arm, reward):
            pass

    before = random.getstate(), np.random.get_state()[1].tolist()
    regrets = simulate(Seeds, runs=512, workers=workers, horizon=30, means=[1, 0.99, 0]).pseudo_regret.values
    assert len(np.unique(regrets.reshape(4, 128), axis=0)) == 4
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_printing_does_not_corrupt_json(tmp_path):
    (tmp_path / "mine.py").write_text(f"print('loading')\n{FILE.read_text()}")
    words = ["simulate", "mine.py:Talkative", "--runs", "40", "--horizon", "2500", "--workers", "2", "--json"]
    done = subprocess.run([*COMMAND, *words], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["runs"] == 40
    assert done.stderr.count("loading") == 1 and done.stderr.count("starting a run") >= 40


def is_alive(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def wait_for(condition, seconds):
    deadline = time.time() + seconds
    while not condition():
        assert time.time() < deadline
        time.sleep(0.1)


@pytest.mark.skipif(os.name != "posix", reason="it sends signals to a process group")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process(tmp_path, sent):
    words = f"simulate {FILE}:Endless --param folder={tmp_path} --workers 2 --patience 600".split()
    with subprocess.Popen(
        [*COMMAND, *words],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for(lambda: len(list(tmp_path.iterdir())) == 2, 180)
            (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
            error = process.communicate(timeout=60)[1]
            wait_for(lambda: not any(is_alive(file.name) for file in tmp_path.iterdir()), 60)
        finally:
            process.kill()
    if sent == signal.SIGINT:
        assert (process.returncode, error.strip()) == (130, "error: interrupted.")
