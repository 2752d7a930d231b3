"""Policies that always play arm 0."""


class FirstArm:
    def __init__(self, setting, rng):
        pass

    def choose(self, context):
        return 0

    def update(self, arm, reward):
        pass


class DeclaredFirstArm(FirstArm):
    deterministic = True
