"""Which of its `setting.params` a user's policy reads, as seen in the start of one run."""

import math
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from ..bounds.errors import InputError, UserCodeError
from ..bounds.expressions import plain_name
from ..bounds.instance.instance import Instance
from .engine.engine import PATIENCE
from .engine.job import Job
from .engine.threads import Watchdog, play_start
from .policies.own import PlainPolicy
from .policies.own_compiled import CheckedPolicy
from .user_code.record import CodeRecord

_ROUNDS_WATCHED = 64


class UnreadParameter(InputError):
    """A value that was given, and that nothing would use."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class _WatchedParams(dict[str, Any]):
    """It notes the names that are asked for, and None when all are taken at once. Its copies share the notes."""

    def __init__(self, values: Mapping[str, Any], asked: set[Any]) -> None:
        super().__init__(values)
        self._values: Any = values
        self._asked = asked

    def _noted(self, name: Any) -> Any:
        # Whatever takes them all goes on to ask for each, which shows no use of it.
        if None not in self._asked:
            self._asked.add(plain_name(name) if isinstance(name, str) else name)
        return self._values

    def __getitem__(self, name: str) -> Any:
        return self._noted(name)[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._values[name] = value

    def __contains__(self, name: object) -> bool:
        return name in self._noted(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self._noted(name).get(name, default)

    def pop(self, name: str, *default: Any) -> Any:
        super().pop(name, None)
        return self._noted(name).pop(name, *default)

    def setdefault(self, name: str, default: Any = None) -> Any:
        return self._noted(name).setdefault(name, default)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._noted(None)))

    def keys(self) -> Any:
        return self._noted(None).keys()

    def items(self) -> Any:
        return self._noted(None).items()

    def values(self) -> Any:
        return self._noted(None).values()

    def copy(self) -> "_WatchedParams":
        return _WatchedParams(copy(self._values), self._asked)

    __copy__ = copy


@dataclass(frozen=True)
class ParameterUse:
    policy: str
    asked: frozenset[str]
    unread: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()
    """Those that it was not seen to ask for, but may use: it took all at once, or may come to read them later."""

    @property
    def on_trust(self) -> list[str]:
        unread = (
            f'{self.policy} never reads setting.params["{name}"], so it may not play at the {name} that is shown.'
            for name in sorted(self.unread)
        )
        doubtful = (
            f'{self.policy} was not seen to ask for setting.params["{name}"]; that it uses it is taken on trust.'
            for name in sorted(self.doubtful)
        )
        return [*unread, *doubtful]

    def refuse_unread(self, names: Collection[str]) -> None:
        for name in sorted(self.unread.intersection(names)):
            asked = f" It asks only for {', '.join(map(repr, sorted(self.asked)))}." if self.asked else ""
            raise UnreadParameter(
                f"The parameter {name} is given, but {self.policy} never reads it, so it would change nothing. Read "
                f'setting.params["{name}"] in the class, or drop it: no keyword or attribute is set for you.{asked}',
                name,
            )


def _watch(policy: PlainPolicy | CheckedPolicy, instance: Instance, names: Collection[str]) -> tuple[set[Any], bool]:
    """The names asked for, and whether the code ran. A copy is played, so that what its runs share stays as it was."""
    asked: set[Any] = set()
    code, watched = Job(instance, policy, [], 0).user_code, copy(policy)
    watched.maker = code.clean_copy()[0][0] if policy.plain and code.is_replayable else policy.maker
    watched.setting = replace(policy.setting, params=_WatchedParams(policy.setting.params, asked))
    try:
        job = Job(instance, watched, [], 0)
        with code.record.importable():
            job.compile()
            # Recording the job's code has gone through them all.
            asked.clear()
            for rounds in 0, min(instance.horizon, _ROUNDS_WATCHED):
                if not asked.issuperset(names):
                    play_start(job, rounds, Watchdog(math.inf, PATIENCE))
    except UserCodeError:
        return asked, False
    return asked, True


def surely_read(policy: PlainPolicy | CheckedPolicy, instance: Instance, names: Collection[str]) -> set[str]:
    """Those that it asks for by name or, if it takes all at once, cannot play with a text in place of."""
    asked, has_run = _watch(policy, instance, names)

    def needs(name: str) -> bool:
        spoilt = copy(policy)
        spoilt.setting = replace(policy.setting, params={**policy.setting.params, name: "no number"})
        return not _watch(spoilt, instance, names)[1]

    return {name for name in names if name in asked or (None in asked and has_run and needs(name))}


def parameter_use(
    name: str, policy: PlainPolicy | CheckedPolicy, instance: Instance, names: Collection[str]
) -> ParameterUse:
    """Of these names."""
    asked, has_run = _watch(policy, instance, names)
    unseen = frozenset(names) - asked
    if not has_run:
        # It goes wrong again in the first run, which reports it with its place.
        return ParameterUse(name, frozenset(), doubtful=unseen)
    record = CodeRecord([policy.maker])
    if None in asked:
        return ParameterUse(name, frozenset(), doubtful=unseen - record.names)
    functions = record.functions
    may_read = any("params" in each.co_names for each in functions)
    later = (each for each in functions if "params" in each.co_names or (may_read and each.co_name != "__init__"))
    doubtful = unseen & {text for each in later for text in each.co_consts if isinstance(text, str)}
    return ParameterUse(name, frozenset(map(str, asked)), unseen - doubtful, doubtful)
