"""From what a user gives, and a theorem's defaults, to a checked instance."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

from ..errors import InputError, unknown_name
from ..games import Game, instance_keywords
from ..keywords import DATA, PLAY, defaults_of
from ..keywords import LONGEST_HORIZON as LONGEST_HORIZON
from .arms import SOURCES as SOURCES
from .arms import InstanceRequest
from .instance import Instance

DATA_SOURCES = ("rewards", "log", "counts")
DATA_KEYWORDS = tuple(keyword.name for keyword in DATA)
_KEYWORDS = {each.name: each for each in instance_keywords() if each.name in SOURCES or each not in DATA}
KEYWORDS = tuple(_KEYWORDS)
FALLBACKS = defaults_of(PLAY)


@dataclass(frozen=True)
class Reading:
    """What fills the gaps in a user's instance: the game, whether arm 0 is a default, and default values."""

    game: Game
    conservative: bool
    defaults: Mapping[str, Any]
    default_noise: str | None = None
    constant_default: bool = False
    in_unit_range: bool = False
    """Whether the class of rewards keeps them in [0, 1]."""


def resolve(given: Mapping[str, Any], reading: Reading) -> Instance:
    given = {name: value for name, value in given.items() if value is not None}
    defaults = {**FALLBACKS, **defaults_of(reading.game.keywords), **reading.defaults}
    for name, value in {**defaults, **given}.items():
        if name in DATA_KEYWORDS and (name != "rewards" or isinstance(given.get(name), str | PathLike)):
            raise InputError(f"{name} is not read here; pass rewards=regretproof.verification.read_data({name}=…).")
        if name not in KEYWORDS:
            raise unknown_name("option", name, KEYWORDS)
        if read := _KEYWORDS[name].read:
            (given if name in given else defaults)[name] = read(name, value)
    game = _game_with({*given, *defaults}, reading.game)
    is_stochastic, has_default_arm = reading.game.is_stochastic, reading.conservative or reading.constant_default
    noise = reading.default_noise or ("gaussian" if is_stochastic else "bernoulli")
    of_rewards = noise, reading.constant_default, reading.in_unit_range
    instance = game.read(
        InstanceRequest(game, given, defaults, is_stochastic, has_default_arm, game.least_arms, *of_rewards)
    )
    return replace(instance, options={name: instance.options[name] for name in KEYWORDS if name in instance.options})


def _game_with(names: Collection[str], stated: Game) -> Game:
    """The game that owns some of these keywords. Any policy can be run with contexts, say, and ignore them."""
    owners: dict[str, Game] = {
        game.keywords[0].name: game
        for game in (*Game, stated)
        if any(keyword.name in names for keyword in game.keywords)
    }
    if len(owners) > 1:
        first, second, *_ = owners
        raise InputError(f"Both {first} and {second} are given, but regret is against one or the other; drop one.")
    return next(iter(owners.values()), Game("adversarial") if stated.keywords else stated)
