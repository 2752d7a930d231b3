"""Reading an instance with finitely many arms, whose rewards come from means, data or an adversary."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from .adversaries import read_adversary
from .instance import Instance
from .noise import Bernoulli, Noise, Resampled, read_noise
from .rewards import Adaptive, Data, Oblivious
from .side_information import Contexts
from .values import MOST_ARMS, Floats, numbers, spelled, whole, within

_MOST_MEANS = 2**28
SOURCES = ("means", "rewards", "adversary")


@dataclass(frozen=True)
class InstanceRequest:
    """The keywords that a user gave, the defaults for the rest, and how the theorem reads them."""

    game: str
    given: dict[str, Any]
    defaults: dict[str, Any]
    is_stochastic: bool
    has_default_arm: bool
    least_arms: int
    default_noise: str
    constant_default: bool
    in_unit_range: bool


def read_arms(request: InstanceRequest, contexts: Contexts | None = None) -> Instance:
    options = _with_defaults(request, contexts)
    if "means" in options:
        rewards: Oblivious | Adaptive = _from_means(options, request, contexts)
    else:
        rewards = (_from_data if "rewards" in options else _from_adversary)(options, request)
    arms = rewards.means.shape[1] if isinstance(rewards, Oblivious) else options["arms"]
    if arms < request.least_arms or arms != options.get("arms", arms):
        rule = (
            f"--arms says {options['arms']}; drop one of the two"
            if arms >= request.least_arms
            else "a bandit needs 2 or more; add an arm"
        )
        raise InputError(f"The rewards have {arms} arm{'' if arms == 1 else 's'}, but {rule}.")

    noise = rewards.noise if isinstance(rewards, Oblivious) else Noise()
    sigma = options.get("sigma", noise.default_sigma)
    if request.is_stochastic:
        options["sigma"] = sigma
    data = options.get("rewards", Data())
    return Instance(
        game=request.game,
        horizon=options["horizon"],
        arms=arms,
        rewards=rewards,
        default_mean=_default_mean(rewards, options.get("default_mean")),
        alpha=options.get("alpha"),
        delta=options["delta"],
        sigma=sigma,
        contexts=contexts,
        experts=None,
        arm_names=data.arm_names or [f"arm {arm}" for arm in range(arms)],
        options=options,
        notes=data.notes_on(request.is_stochastic, options.get("alpha")),
    )


def _with_defaults(request: InstanceRequest, contexts: Contexts | None) -> dict[str, Any]:
    given, defaults = request.given, dict(request.defaults)
    sources = [name for name in SOURCES if name in given]
    if len(sources) > 1:
        raise InputError(f"Both --{sources[0]} and --{sources[1]} are given, but each sets the rewards; drop one.")
    if "noise" in given:
        defaults.pop("sigma", None)
    usual = np.atleast_2d(numbers("means", defaults.pop("means", (0.5, 0.9, 0.1))))
    if sources:
        # Other means keep the theorem's own noise: a theorem about coins says nothing of Gaussians.
        keeps_noise = sources == ["means"] and not defaults.keys() & set(SOURCES)
        replaced = SOURCES if keeps_noise else (*SOURCES, "noise", "sigma")
        defaults = {name: value for name, value in defaults.items() if name not in replaced}
    if sources in (["means"], ["rewards"]):
        defaults = {name: value for name, value in defaults.items() if name not in ("arms", "default_mean")}
    options = {**defaults, **given}

    if "adversary" in options:
        options.setdefault("arms", usual.shape[1])
        if request.has_default_arm or str(options["adversary"]) == "drain-budget":
            options.setdefault("default_mean", within("default_mean", usual[0, 0], 0, 1, "[]", 0.5))
    elif "rewards" in options:
        if "horizon" not in given:
            options["usual_horizon"] = options.pop("horizon")
    elif "means" not in options:
        arms = whole("arms", options.pop("arms", usual.shape[1]), request.least_arms, MOST_ARMS)
        rows = contexts.count if len(usual) > 1 and contexts else 1
        if rows * arms > _MOST_MEANS:
            raise InputError(
                f"{rows:,} contexts and {arms:,} arms need {rows * arms:,} means, and the limit is {_MOST_MEANS:,}; "
                "use fewer arms or contexts."
            )
        options["means"] = usual[np.arange(rows) % len(usual)][:, np.minimum(np.arange(arms), usual.shape[1] - 1)]
        if "default_mean" in options:
            options["means"][:, 0] = options["default_mean"]
    return options


def _from_means(options: dict[str, Any], request: InstanceRequest, contexts: Contexts | None) -> Oblivious:
    means = np.atleast_2d(numbers("means", options["means"]))
    if means.ndim > 2 or len(means) not in (1, contexts.count if contexts else 1):
        raise InputError(f"means has {len(means)} rows, but needs one, or one for each context; check --contexts.")
    if not means.size:
        raise InputError("means is empty, but a bandit needs 2 or more arms; give one mean for each.")
    _check_means(means)
    noise = read_noise(options.get("noise", request.default_noise), options.get("sigma"), request.in_unit_range)
    has_default = request.has_default_arm or "default_mean" in options
    constant = request.constant_default or (has_default and not request.is_stochastic)
    options.update(means=means if len(means) > 1 else means[0], noise=noise)
    if constant:
        options.setdefault("default_mean", float(means[0, 0]))
    return Oblivious(means, None if len(means) > 1 else np.array([options["horizon"]]), noise, constant)


def _from_data(options: dict[str, Any], request: InstanceRequest) -> Oblivious:
    data = options["rewards"]
    options["rewards"] = data = data if isinstance(data, Data) else Data(table=numbers("rewards", data))
    if "noise" in options:
        raise InputError("--noise is given with data, but the data bring their own noise; drop --noise.")
    usual_horizon = options.pop("usual_horizon", None)
    if data.table is not None:
        if data.table.ndim != 2 or not len(data.table):
            raise InputError(f"rewards has the shape {data.table.shape}, but must be a table of rounds by arms.")
        if not request.is_stochastic:
            horizon = options.setdefault("horizon", len(data.table))
            if horizon > len(data.table):
                raise InputError(
                    f"The horizon is {horizon:,}, but a replayed table ends with its {len(data.table):,} rows; "
                    "lower --horizon or leave it out."
                )
            table = np.ascontiguousarray(data.table[:horizon])
            return Oblivious(table, np.arange(1, horizon + 1), Noise(), bool(np.ptp(table[:, 0]) == 0))
    last_round = np.array([options.setdefault("horizon", usual_horizon)])
    if not (samples := data.equally_likely):
        return Oblivious(
            _check_means(np.atleast_2d(numbers("rates", data.means if data.weights else data.rates))),
            last_round,
            Bernoulli(),
        )
    arrays = tuple(numbers("rewards", rewards) for rewards in samples)
    means = np.array([[np.clip(rewards.mean(), rewards.min(), rewards.max()) for rewards in arrays]])
    return Oblivious(_check_means(means), last_round, Resampled(arrays), bool(np.ptp(arrays[0]) == 0))


def _from_adversary(options: dict[str, Any], request: InstanceRequest) -> Oblivious | Adaptive:
    rewards = read_adversary(options["adversary"], options["arms"], options["horizon"])
    if isinstance(rewards, Adaptive):
        if "noise" in options:
            raise InputError("--noise is given, but an adaptive adversary sets the rewards itself; drop --noise.")
        if rewards.adversary == "drain-budget" and "alpha" not in options:
            raise InputError("The adversary drain-budget needs a budget to drain; give --alpha.")
        return rewards
    if "noise" in options:
        options["noise"] = read_noise(options["noise"], options.get("sigma"), request.in_unit_range)
        rewards = replace(rewards, noise=options["noise"])
    if "default_mean" in options:
        rewards.means[:, 0] = options["default_mean"]
        rewards = replace(rewards, constant_default=True)
    return rewards


def _check_means(means: Floats) -> Floats:
    outside = np.argwhere((means < 0) | (means > 1))
    if len(outside):
        row, arm = outside[0]
        raise InputError(
            f"Arm {arm} has the mean {spelled(means[row, arm])}, but means must lie in [0, 1]; rescale the rewards."
        )
    return means


def _default_mean(rewards: Oblivious | Adaptive, stated: float | None) -> float | None:
    if isinstance(rewards, Adaptive):
        return stated
    column = rewards.means[:, 0]
    if stated is not None and np.abs(column - stated).max() > 1e-12:
        found = spelled(float(column[np.abs(column - stated).argmax()]))
        raise InputError(f"The default mean is {spelled(stated)}, but arm 0 has {found}; make the two agree.")
    return float(column[0]) if np.ptp(column) == 0 else None
