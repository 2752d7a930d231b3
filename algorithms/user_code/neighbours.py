"""The test that a run of a user's compiled policy takes nothing from the other runs of its block.

A kernel that reads column 0, or draws once for all, plays the block's first run rightly, and the others often alike.
So a run is played between two that are given the opposite rewards, and its draws are counted. And several whole runs
are played both alone and side by side.
"""

from collections.abc import Sequence

from ...bounds.errors import UserCodeError
from ..engine.block import Block
from ..engine.job import Job, Task
from ..engine.kernels import Now, kernel
from .independence import Play, held_to, played_alone_from, played_whole
from .replay import RunsDiffer

_RUN, _BLOCK = 1, 3
_FEWEST_RUNS, _MOST_RUNS, _ALL_ROUNDS, _ALL_ROUNDS_IN_PYTHON = 8, 32, 2**20, 2**11
_ROUNDS_IN_PYTHON, _FEWEST_ROUNDS, _MOST_ROUNDS, _SHARE = 256, 20_000, 2**20, 64


def rounds_to_compare(job: Job, tasks: Sequence[Task]) -> int:
    """A whole run, unless that would cost much beside the tasks."""
    length = tasks[0].checkpoints[-1]
    affordable = min(_MOST_ROUNDS, max(_FEWEST_ROUNDS, sum(task.runs for task in tasks) * length // _SHARE))
    return min(length, _ROUNDS_IN_PYTHON if job.footprint.calls_python else affordable)


def runs_to_compare(job: Job, length: int) -> Task:
    """As many whole runs as a fraction of a second pays for, or the start of a few."""
    rounds = _ALL_ROUNDS_IN_PYTHON if job.footprint.calls_python else _ALL_ROUNDS
    runs = min(max(rounds // length, _FEWEST_RUNS), _MOST_RUNS)
    return Task(0, runs, 1, [min(length, rounds // runs)])


def compare_side_by_side(job: Job, task: Task, play: Play) -> None:
    """Each of the task's runs, alone and in one block. That shows a late effect, and one that needs like neighbours."""
    try:
        replay = played_whole(job, task, play)
    except UserCodeError:
        # A run that the job asks for reports its own failure.
        return
    play(held_to(job, replay, task.runs), 0, 1, [replay.rounds])


def compare_between_opposites(job: Job, task: Task, play: Play) -> None:
    """For the task's rounds. A difference raises RunsDiffer."""
    replay, alone = played_alone_from(job, _RUN, task.checkpoints[-1], play)
    together = held_to(job, replay, _BLOCK)
    together.on("pay", _mirror_rewards, (_RUN,))
    try:
        play(together, 0, 1, [replay.rounds])
    except RunsDiffer:
        raise
    except UserCodeError:
        # The mirrored runs are none of the instance's, so their failure says nothing about it.
        return
    if (missing := _draws(alone, 0) - _draws(together, _RUN)) > 0:
        raise RunsDiffer(f"run {_RUN} drew {missing:,} fewer of them beside other runs than alone")


def _draws(block: Block, run: int) -> int:
    return sum(int(stream.counter[run]) for stream in block.streams)


@kernel
def _mirror_rewards(state: tuple[int], now: Now) -> None:
    for run in range(now.runs):
        if run != state[0]:
            now.reward[run] = 1 - now.reward[run]
