"""The test that the runs of a user's code are independent.

A task's first runs are played alone before it, and must go the same way among its other runs. The job's first such runs
are its reference, which is played again after every task, in whichever process. That sees shared state of any kind, but
only if it sways a run, so a counter or a log passes unless a claim reads it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...bounds.errors import UserCodeError
from ..engine.block import Block
from ..engine.job import Job, Records, Task
from .constant_seeds import seeds_drawn_from
from .generators import restored_afterwards
from .record import PARAMS, CodeRecord
from .replay import Replay, RunsDiffer

Play = Callable[[Block, int, int, Sequence[int]], Records]
"""`Block.play`, under a watch."""

_MOST_RUNS, _FEWEST_ROUNDS, _MOST_ROUNDS = 8, 32, 2**17
# Rounds of the task for each that is replayed. A compiled run is far slower alone than in step with others.
_SHARE_IN_PYTHON, _SHARE_COMPILED = 128, 1024
# A job's first task starts from the cleanest state, so it gets more.
_FIRST_SHARE, _FIRST_ROUNDS = 16, 20_000
# Saving and restoring a shared generator around each call costs this many ordinary rounds.
_COST_OF_OWN_DRAWS, _FIRST_ROUNDS_WITH_OWN_DRAWS = 64, 256

_left_by_dependent_runs: list[tuple[set[tuple[str, str | None]], str]] = []


def play_tested(job: Job, task: Task, play: Play) -> Records:
    """The task's records. If its runs are not independent, it raises RunsDiffer."""
    block = _block(job, task.runs_in_step)
    if not job.user_code.is_replayable:
        return play(block, task.first_run, task.blocks, task.checkpoints)
    alone, reference, replay = _block(job, 1, without_monitors=True), job.user_code.reference, _blank_replay(job, task)
    if reference and reference.runs.start == task.first_run:
        (replay := reference).attach(alone)
        if not job.footprint.calls_python:
            # State that a block keeps from one run to the next shows only once it has played a run.
            play(alone, task.first_run, 1, [replay.rounds])
    else:
        _play_alone(job, alone, replay, play)
        if reference:
            reference.attach(alone)
        else:
            job.user_code.reference = reference = replay
    _held_to(_affordable(replay), block)
    records = play(block, task.first_run, task.blocks, task.checkpoints)
    again = reference.first(len(replay.runs) * replay.rounds)
    try:
        play(alone, again.runs.start, len(again.runs), [again.rounds])
    except RunsDiffer as difference:
        difference.is_of_reference = True
        raise
    if block.read_from_user_objects and task.first_run == 0:
        _require_the_same_records(job, task, records, play)
    return records


def _require_the_same_records(job: Job, task: Task, records: Records, play: Play) -> None:
    """State that sways no run must still be the run's own, if a claim is about it."""
    again = play(block := _block(job, 1), task.first_run, 1, task.checkpoints)
    for name in block.read_from_user_objects:
        if (first := records[name].flat[0]) != (second := again[name].flat[0]):
            raise RunsDiffer(
                f"the {name} was {first:.12g} at first, and then {second:.12g}, in run 0 with seed {job.seed}"
            )


def played_alone(job: Job, task: Task, play: Play) -> Replay:
    """The start of the task's first runs."""
    _play_alone(job, _block(job, 1, without_monitors=True), replay := _blank_replay(job, task), play)
    return replay


def played_whole(job: Job, task: Task, play: Play) -> Replay:
    """Each of the task's runs."""
    replay = Replay.blank(range(task.first_run, task.first_run + task.runs), min(task.checkpoints[-1], _MOST_ROUNDS))
    _play_alone(job, _block(job, 1, without_monitors=True), replay, play)
    return replay


def played_alone_from(job: Job, run: int, rounds: int, play: Play) -> tuple[Replay, Block]:
    """The start of one run, with the block that it leaves."""
    replay, block = Replay.blank(range(run, run + 1), rounds), _block(job, 1, without_monitors=True)
    _play_alone(job, block, replay, play)
    return replay, block


def _blank_replay(job: Job, task: Task) -> Replay:
    length = task.checkpoints[-1]
    rounds = task.runs * length // (_SHARE_IN_PYTHON if job.footprint.calls_python else _SHARE_COMPILED)
    if task.first_run == 0:
        rounds = max(rounds, min(task.runs * length // _FIRST_SHARE, _FIRST_ROUNDS))
    rounds = min(max(rounds, _FEWEST_ROUNDS), _MOST_ROUNDS)
    runs = max(1, min(rounds // length, task.runs, _MOST_RUNS))
    return Replay.blank(range(task.first_run, task.first_run + runs), min(rounds, length))


def _block(job: Job, runs: int, without_monitors: bool = False) -> Block:
    if without_monitors:
        wanted = {name for monitor in job.monitors for name in monitor.wants}
        # One that runs a user's code stays, since that may draw from the same global generators as the policy.
        kept = [monitor for monitor in job.monitors if getattr(monitor, "runs_user_code", False)]
        block = replace(job, monitors=kept).block(runs, wanted, tailor=False)
        block.ends_at_stop = job.ends_at_stop
    else:
        block = job.block(runs)
    block.seeding.shared, block.seeding.origins = job.user_code.shared_generators, job.user_code.origins
    return block


def _play_alone(job: Job, block: Block, replay: Replay, play: Play) -> None:
    replay.attach(block)
    for run in replay.runs:
        if run == 0 and job.footprint.calls_python:
            _play_watching_seeds(job, block, replay.rounds, play)
        else:
            play(block, run, 1, [replay.rounds])
        replay.draws_from |= block.seeding.drawn_from(run)


def _play_watching_seeds(job: Job, block: Block, rounds: int, play: Play) -> None:
    """Run 0. If its code seeds a generator and draws from it, another run shows whether that seed is a constant."""
    record = job.user_code.record
    with seeds_drawn_from(record) as first:
        play(block, 0, 1, [rounds])
    drawn_from = [block.seeding.shared[place] for place in block.seeding.drawn_from(0)]
    if first:
        with restored_afterwards(block.seeding.shared), seeds_drawn_from(record) as other:
            # Not run 1, whose objects were made once already, to see where their generators' states come from.
            play(_block(job, 1, without_monitors=True), 2, 1, [rounds])
        for position in first.keys() & other.keys():
            first[position].refuse_constant_seed(drawn_from)


def _affordable(replay: Replay) -> Replay:
    if not replay.draws_from:
        return replay
    fewest = _FIRST_ROUNDS_WITH_OWN_DRAWS if replay.runs.start == 0 else _FEWEST_ROUNDS
    return replay.first(max(fewest, len(replay.runs) * replay.rounds // _COST_OF_OWN_DRAWS))


def _held_to(replay: Replay, block: Block) -> None:
    replay.attach(block)
    seeding = block.seeding
    seeding.replayed, seeding.replayed_rounds = replay.runs, replay.rounds
    seeding.draws_from = [source for place, source in enumerate(seeding.shared) if place in replay.draws_from]


def held_to(job: Job, replay: Replay, runs: int) -> Block:
    """A block without monitors, which stops where it departs from the replay."""
    _held_to(replay, block := _block(job, runs, without_monitors=True))
    return block


def held_to_reference(job: Job, runs: int) -> Block:
    """A block without monitors, held to the reference's first run: the only one that began from a clean start."""
    if reference := job.user_code.reference:
        return held_to(job, _affordable(reference.first(reference.rounds)), runs)
    return _block(job, runs, without_monitors=True)


def block_after(job: Job, task: Task, play: Play) -> Block:
    """Its runs are not tested."""
    play(block := _block(job, task.runs_in_step, without_monitors=True), task.first_run, task.blocks, task.checkpoints)
    return block


def explained(job: Job, difference: RunsDiffer, play_another_run: Callable[[], object]) -> UserCodeError:
    """The error in full, with the variables that a run changes."""
    code = job.user_code
    before = set(CodeRecord(code.record.roots).digests())
    play_another_run()
    after = set(CodeRecord(code.record.roots).digests())
    changed = (after - before) | (after - code.first_values)
    names = ", ".join(sorted({name for name, _ in changed})[:8])
    if changed:
        cause = (
            f"The runs share what they change: {names}. Keep all that a run learns on self, make it in "
            "__init__, and draw only from the rng that __init__ is given."
        )
    elif job.footprint.calls_python:
        cause = (
            "Either the runs share state, in a file or inside a library, or they draw from something other than the "
            "rng that __init__ is given. Draw from rng; if you cannot, and the runs share nothing, set "
            "replayable = False on the class."
        )
    else:
        cause = (
            "Make all its state with block.per_arm or block.per_run, which are reset when new runs start, and draw "
            "only from block.stream. In a kernel, index every array with the run that is played, and give that run "
            "to each draw."
        )
    message = (
        f"The runs of {code.name} are not independent, or cannot be replayed. One was played twice with the same "
        f"random numbers, and {difference}. {cause}"
    )
    if changed or job.footprint.calls_python:
        _left_by_dependent_runs.append(({each for each in after if each[0] != PARAMS} | changed, message))
    return UserCodeError(message)


def refuse_state_of_dependent_runs(job: Job) -> None:
    """Shared state that has learnt all there is sways no further run, and would pass a second test."""
    if _left_by_dependent_runs and job.user_code.is_replayable:
        present = job.user_code.first_values
        for variables, message in _left_by_dependent_runs:
            if variables <= present and all(name == PARAMS for name, _ in present - variables):
                raise UserCodeError(message)
