"""Calling users' plain Python objects, one for each run of a block."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from operator import attrgetter, call
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from ...bounds.errors import InputError, UserCodeError
from ...bounds.user_modules import is_internal, users_traceback
from ..engine.block import Block
from .bytecode import names_in
from .generators import GLOBAL_GENERATORS, restored_afterwards
from .record import CodeRecord

_CALLERS: set[CodeType] = set()


class UserObjects:
    """One object of a user's class for each run, made anew as `maker(setting, rng)` whenever new runs start."""

    def __init__(self, block: Block, maker: Callable[..., Any], setting: Any, role: str) -> None:
        self.block, self.maker, self.setting, self.role = block, maker, setting, role
        self.name = getattr(maker, "__name__", type(maker).__name__)
        self._objects = block.user_objects.setdefault(role, [])
        self._methods: dict[str, list[Any]] = {}
        if (
            role == "adversary"
            and hasattr(maker, "update")
            and not may_have(maker, "observe")
            and not _names(maker, "update", "LOAD_ATTR", "LOAD_METHOD")
        ):
            raise InputError(f"{self.name}.update would never be called; an adversary sees the arm in observe(arm).")
        self._place = len(block.user_code)
        block.user_code.append((maker, setting.params))
        block.in_python("start", self._start)
        block.in_python("finish", self._finish)

    @property
    def _runs(self) -> range:
        first = int(self.block.control.first_run[0])
        return range(first, first + self.block.runs)

    def _start(self) -> None:
        def make(rng: np.random.Generator) -> Any:
            # Each run gets params of its own, since `params.pop(name, default)` would leave the others the default.
            code = self.block.copy_of_code[0]() if self.block.copy_of_code else self.block.user_code
            maker, params = code[self._place]
            return maker(replace(self.setting, params=copy(params)), rng)

        made = self.block.seeding.objects(make, self.role, self._runs)
        self._objects[:], self._methods = self._collect("__init__", made, None), {}

    def _finish(self) -> None:
        if self.block.seeding.drew_constants(self.role):
            self.refuse_constant_seed()

    def refuse_constant_seed(self) -> None:
        """Unless it is meant: an adversary may well be one fixed sequence of rewards."""
        if self.role != "adversary" and not getattr(self.maker, "deterministic", False):
            raise UserCodeError(
                f"{self.name} draws from a generator that has the same seed in every run, so its runs are copies of "
                "one another. Draw from the rng that __init__ is given, or seed yours with int(rng.integers(2**32)). "
                "If those draws are a fixed part of it, set deterministic = True on the class."
            )

    def have(self, method: str) -> bool:
        return hasattr(self._objects[0], method)

    def ask(self, method: str, *arguments: Iterable[Any], among: list[int] | None = None) -> list[Any]:
        """Each object's answer, or those of the runs in `among`. Each argument has one entry for each that is asked."""
        if method not in self._methods:
            self._methods[method] = self._collect(method, map(attrgetter(method), self.with_methods(method)), None)
        methods = self._methods[method] if among is None else map(self._methods[method].__getitem__, among)
        return self._collect(method, map(call, methods, *arguments), among)

    def with_methods(self, *methods: str) -> list[Any]:
        """For each run, what to call these methods on: its object, or a stand-in that keeps its draws apart."""
        return self.block.seeding.with_own_draws(self._objects, methods, self._runs, self.block.control.t)

    def _collect(self, method: str, calls: Iterable[Any], among: list[int] | None) -> list[Any]:
        answers: list[Any] = []
        try:
            answers.extend(calls)
            # A StopIteration from the user's code would otherwise end the loop as if all had answered.
            if len(answers) < (self.block.runs if among is None else len(among)):
                raise RuntimeError("StopIteration was raised")
        except (Exception, SystemExit) as error:
            raise self.raised(method, error, _awaited(answers, among)) from error
        return answers

    def raised(self, method: str, error: BaseException, run: int) -> UserCodeError:
        return UserCodeError(f"{self.name}.{method} raised {self.block.place(run)}:\n{users_traceback(error)}")

    def impossible(self, method: str, run: int, answer: Any, rule: str) -> UserCodeError:
        return UserCodeError(
            f"{self.name}.{method} returned {answer!r:.200} {self.block.place(run)}, but must return {rule}."
        )

    def rows(
        self,
        method: str,
        answers: list[Any],
        rule: str,
        meets: Callable[[Any], Any],
        *shape: int,
        among: list[int] | None = None,
    ) -> Any:
        """The answers as one array of floats, runs first. `meets` tells which runs of such an array obey the rule."""

        if answers and hasattr(answers[0], "iloc"):
            # A pandas Series is indexed by its labels, as a dict is.
            answers = [each.sort_index() if set(each.index) == set(range(len(each))) else each for each in answers]

        def converted(some: list[Any]) -> Any:
            try:
                array = np.array(some, dtype=float)
            except (TypeError, ValueError):
                return None
            return array if array.shape[1:] == shape and meets(array).all() else None

        if (array := converted(answers)) is None:
            place = next(place for place, answer in enumerate(answers) if converted([answer]) is None)
            raise self.impossible(method, place if among is None else among[place], answers[place], rule)
        return array


def _awaited(answers: list[Any], among: list[int] | None) -> int:
    """The run whose answer comes next."""
    return among[min(len(answers), len(among) - 1)] if among else len(answers)


def may_have(maker: Any, method: str) -> bool:
    """Whether its objects could have this method: a wrapper may forward it, and a factory may return anything."""
    forwards = not isinstance(maker, type) or hasattr(maker, "__getattr__")
    return forwards or hasattr(maker, method) or _names(maker, method, "STORE_ATTR")


def has(maker: Any, method: str, setting: Any) -> bool:
    """Whether its objects have this method, with no arguments. Where only an object can tell, one is made."""
    if hasattr(maker, method) or not may_have(maker, method):
        return _takes(getattr(maker, method, None), maker) or _takes(getattr(maker, method, None))
    record = CodeRecord([maker])
    # What goes wrong here goes wrong again in the first run, which reports it with its place.
    with record.importable(), restored_afterwards([*GLOBAL_GENERATORS, *record.generators]), suppress(Exception):
        return _takes(getattr(maker(replace(setting, params=copy(setting.params)), np.random.default_rng(0)), method))
    return False


def _takes(function: Any, *arguments: Any) -> bool:
    with suppress(TypeError, ValueError):
        inspect.signature(function).bind(*arguments)
        return True
    return False


def _names(maker: Any, attribute: str, *operations: str) -> bool:
    methods = (each for _, each in inspect.getmembers(maker, inspect.isfunction))
    return any(attribute in names_in(each.__code__, *operations) for each in methods)


def calls_users_method(step: Callable[[], None]) -> Callable[[], None]:
    """Mark a step that calls the method of its own name on its `objects`, for one `run` after another."""
    _CALLERS.add(step.__code__)
    return step


def _call_in(frame: FrameType) -> tuple[UserObjects, str, int] | None:
    """If this frame calls users' objects: which, their method, and the run that it asks."""
    if frame.f_code is UserObjects._collect.__code__:
        names = frame.f_locals
        return names["self"], names["method"], _awaited(names.get("answers", []), names["among"])
    if frame.f_code in _CALLERS:
        return frame.f_locals["objects"], frame.f_code.co_name, frame.f_locals.get("run", 0)
    return None


def objects_calling(frame: FrameType) -> UserObjects | None:
    """Those whose method this frame runs for."""
    return next((found[0] for each, _ in traceback.walk_stack(frame) if (found := _call_in(each))), None)


class CallInProgress(NamedTuple):
    """A call of a user's method, with its round and run, and the user's frames from the innermost on."""

    method: str
    place: str
    frames: Sequence[tuple[FrameType, int]] = ()

    @property
    def stack(self) -> str:
        return "".join(traceback.StackSummary.extract(reversed(self.frames)).format()).rstrip()


def call_in_progress(thread: int) -> CallInProgress | None:
    """None unless that thread is in a user's code."""
    top = sys._current_frames().get(thread)
    inside: list[Any] = []
    for frame, line in traceback.walk_stack(top) if top else ():
        if found := _call_in(frame):
            objects, method, run = found
            return CallInProgress(f"{objects.name}.{method}", objects.block.place(run), inside)
        if not is_internal(frame.f_code.co_filename):
            inside.append((frame, line))
    return None
