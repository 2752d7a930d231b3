"""A user's file: things that work, and things that go wrong in round 7 of one run."""

import multiprocessing
import os
import random
import time
from pathlib import Path

import numpy as np
from regretproof.algorithms import CompiledPolicy, kernel


class Greedy:
    def __init__(self, setting, rng):
        self.rng, self.t, self.pulls, self.totals = rng, 0, [1] * setting.arms, [1.0] * setting.arms

    def choose(self, context):
        self.t += 1
        if self.rng.random() < 0.1:
            return self.rng.integers(len(self.pulls))
        return max(range(len(self.pulls)), key=lambda arm: self.totals[arm] / self.pulls[arm])

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.totals[arm] += reward


class Talkative(Greedy):
    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        print("starting a run")


class Unlucky(Greedy):
    """It misbehaves in round 7 of those runs whose first draw is below the parameter `share`."""

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.doomed = rng.random() < setting.params.get("share", 0.2)

    def choose(self, context):
        arm = super().choose(context)
        return self.misbehave() if self.doomed and self.t == 7 else arm


class Raises(Unlucky):
    def misbehave(self):
        return 1 / 0


class Exits(Unlucky):
    def misbehave(self):
        raise SystemExit(1)


class Hangs(Unlucky):
    def misbehave(self):
        while True:
            time.sleep(0.01)


class Impossible(Unlucky):
    def misbehave(self):
        return len(self.pulls)


class Fractional(Unlucky):
    def misbehave(self):
        return 1.0


class Endless(Greedy):
    """In a worker, it leaves its process's number in a folder, and never returns."""

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.folder = Path(setting.params["folder"])

    def choose(self, context):
        while multiprocessing.parent_process():
            (self.folder / str(os.getpid())).touch()
            time.sleep(0.01)
        return 0


GENERATOR = random.Random(0)


class SharesAGenerator(Greedy):
    def choose(self, context):
        return GENERATOR.randrange(len(self.pulls))


class InTurn(CompiledPolicy):
    deterministic = True

    def attach(self, block):
        block.on("choose", take_turn, (int(self.setting.params.get("period", block.arms)),))


@kernel
def take_turn(state, now):
    for run in range(now.runs):
        now.arm[run] = (now.t - 1) % state[0]


class AvoidLast:
    """The arm played last pays 0, and the others 1."""

    def __init__(self, setting, rng):
        self.arms, self.last = setting.arms, 0

    def rewards(self, t):
        return np.arange(self.arms) != self.last

    def observe(self, arm):
        self.last = arm


class PaysTooMuch(AvoidLast):
    def rewards(self, t):
        return super().rewards(t) * (2 if t == 7 else 1)


class Triangular:
    def __init__(self, setting, rng):
        self.rng = rng

    def reward(self, arm, mean):
        return mean + self.rng.random() - self.rng.random()


class NotANumber(Triangular):
    def reward(self, arm, mean):
        return float("nan")


class NoChoice(CompiledPolicy):
    def attach(self, block):
        pass
