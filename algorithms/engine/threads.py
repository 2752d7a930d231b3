"""Playing tasks on threads, under a watch that reports progress, keeps the deadline and notices a hang."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from ...bounds.errors import UserCodeError
from ...bounds.user_modules import IMPORT_LOCK
from ..user_code import independence
from ..user_code.generators import restored_afterwards
from ..user_code.neighbours import compare_between_opposites, compare_side_by_side, rounds_to_compare, runs_to_compare
from ..user_code.objects import CallInProgress, call_in_progress
from ..user_code.record import CodeRecord
from ..user_code.replay import RunsDiffer
from ..user_code.sharing import compare_with_copies
from .block import Block, Halted
from .job import Job, Records, Task

POLL_SECONDS = 0.1
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Watchdog:
    """`deadline` is on the clock of time.time. `patience` is the seconds that one step may take."""

    deadline: float
    patience: float
    report: Callable[[float], None] | None = None
    """Gets the number of runs done so far, with fractions."""

    def after(self, runs: int) -> "Watchdog":
        """The same watch for tasks that follow `runs` others."""
        report = self.report
        return self if report is None else replace(self, report=lambda done: report(runs + done))


class OutOfTime(Exception):
    """The deadline passed before the runs were over."""


class Interrupted(BaseException):
    """Raised inside a user's code, where `except Exception` does not catch it."""


def play_on_threads(job: Job, tasks: Sequence[Task], workers: int, watch: Watchdog) -> list[Records]:
    """A user's code is tested for the independence of its runs as it plays."""
    independence.refuse_state_of_dependent_runs(job)
    try:
        records = _play(independence.play_tested, job, tasks, workers, watch)
        if tasks[0].first_run == 0:
            _test_what_runs_share(job, tasks, replace(watch, report=None))
        return records
    except RunsDiffer as difference:
        another = Task(tasks[0].first_run + 1, 1, 1, [min(tasks[0].checkpoints[-1], difference.round + 32)])

        def play_another_run() -> None:
            with suppress(OutOfTime):
                _play(independence.block_after, job, [another], 1, replace(watch, report=None))

        raise independence.explained(job, difference, play_another_run) from difference


def _test_what_runs_share(job: Job, tasks: Sequence[Task], watch: Watchdog) -> None:
    code = job.user_code
    if code.is_replayable and code.is_compiled:
        rounds = rounds_to_compare(job, tasks)
        _play(compare_between_opposites, job, [Task(0, 1, 1, [rounds])], 1, watch)
        _play(compare_side_by_side, job, [runs_to_compare(job, tasks[0].checkpoints[-1])], 1, watch)
    if code.is_replayable and job.footprint.calls_python and not code.is_sharing_tested:
        code.is_sharing_tested = True
        if set(CodeRecord(code.record.roots).digests()) != code.first_values:
            _play(compare_with_copies, job, [Task(0, 1, 1, [1])], 1, watch)


def play_reference(job: Job, task: Task, watch: Watchdog, whole: bool = False) -> None:
    """Play the task's first runs alone here, so that whichever process plays the job is held to them."""
    code = job.user_code
    if code.is_replayable and code.reference is None:
        independence.refuse_state_of_dependent_runs(job)
        how = independence.played_whole if whole else independence.played_alone
        (code.reference,) = _play(how, job, [task], 1, replace(watch, report=None))


def started_objects(job: Job, watch: Watchdog) -> list[Any]:
    """The user's objects for run 0, before its first round."""
    return [each for objects in play_start(job, 0, watch).user_objects.values() for each in objects]


def play_start(job: Job, rounds: int, watch: Watchdog) -> Block:
    """The block that the first rounds of run 0 leave, for what the user's code does in them."""
    return _play(independence.block_after, job, [Task(0, 1, 1, [rounds])], 1, watch)[0]


def _play(
    how: Callable[[Job, Task, independence.Play], _Result],
    job: Job,
    tasks: Sequence[Task],
    workers: int,
    watch: Watchdog,
) -> list[_Result]:
    with ExitStack() as stack:
        if job.footprint.calls_python:
            # The global generators are this job's until it is over, and then the caller's draws go on.
            stack.enter_context(IMPORT_LOCK)
            stack.enter_context(restored_afterwards(job.user_code.shared_generators))
        stack.enter_context(job.user_code.record.importable())
        return _play_under_watch(how, job, tasks, workers, watch)


def _play_under_watch(
    how: Callable[[Job, Task, independence.Play], _Result],
    job: Job,
    tasks: Sequence[Task],
    workers: int,
    watch: Watchdog,
) -> list[_Result]:
    results: dict[int, _Result] = {}
    playing: dict[int, Block] = {}
    errors: list[BaseException] = []
    waiting, over = iter(enumerate(tasks)), threading.Event()

    def play(block: Block, first_run: int, blocks: int, checkpoints: Sequence[int]) -> Records:
        playing[threading.get_ident()] = block
        if over.is_set():
            raise Halted
        records = block.play(first_run, blocks, checkpoints)
        del playing[threading.get_ident()]
        return records

    def work() -> None:
        try:
            for position, task in waiting:
                results[position] = how(job, task, play)
        except (Halted, Interrupted):
            return
        except BaseException as error:
            errors.append(error)
        if errors or len(results) == len(tasks):
            over.set()

    # Daemons, so that a policy that never returns cannot keep the program alive.
    threads = [threading.Thread(target=work, daemon=True) for _ in range(min(workers, len(tasks)))]
    progress: dict[int, _Progress] = {}
    try:
        for thread in threads:
            thread.start()
        while not over.wait(POLL_SECONDS):
            blocks, finished = playing.copy(), sum(tasks[position].runs for position in results.copy())
            moving = [_has_moved(identity, block, progress, watch.patience) for identity, block in blocks.items()]
            # A call that is stuck is waited for, or the deadline would hide a hang.
            if time.time() > watch.deadline and all(moving):
                raise OutOfTime
            if watch.report:
                watch.report(finished + sum(_runs_done(block, job.instance.horizon) for block in blocks.values()))
    finally:
        over.set()
        for block in playing.copy().values():
            block.halt()
        for thread in threads:
            _end(thread)
    if errors:
        raise errors[0]
    return [results[position] for position in range(len(tasks))]


def _end(thread: threading.Thread) -> None:
    """A halted block ends after its current step. A user's slow or hung code in that step is interrupted."""
    if thread.ident is not None:
        thread.join(2 * POLL_SECONDS)
        if thread.is_alive() and call_in_progress(thread.ident):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(Interrupted))
            thread.join(POLL_SECONDS)


def _runs_done(block: Block, horizon: int) -> float:
    return float(block.control.runs_done[0] + block.runs * block.control.t[0] / horizon)


class _Progress(NamedTuple):
    position: Any
    seen_at: float
    still_for: float


def _has_moved(identity: int, block: Block, progress: dict[int, _Progress], patience: float) -> bool:
    """Whether the block has moved since the last poll. If it has stood still for `patience`, that is an error."""
    call = call_in_progress(identity)
    position = id(block), int(block.control.first_run[0]), int(block.control.t[0]), block.waits, call and call[:2]
    now, last = time.monotonic(), progress.get(identity)
    if last is None or last.position != position or not _is_playing(identity):
        progress[identity] = _Progress(position, now, 0.0)
        return True
    # A long gap between polls means that the whole program was suspended, which is no hang.
    progress[identity] = _Progress(position, now, last.still_for + min(now - last.seen_at, 2 * POLL_SECONDS))
    if progress[identity].still_for < patience:
        return False
    call = call or CallInProgress("A compiled step", block.place(0 if block.runs == 1 else None))
    raise UserCodeError(
        f"{call.method} has not returned for {patience:g} s, {call.place}. If it is only slow, raise --patience."
        + (f" It is here:\n{call.stack}" if call.frames else "")
    )


def _is_playing(identity: int) -> bool:
    """False while the block is still being laid out or compiled."""
    top = sys._current_frames().get(identity)
    return bool(top) and any(frame.f_code is Block._take.__code__ for frame, _ in traceback.walk_stack(top))
