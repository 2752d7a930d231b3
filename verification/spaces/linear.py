"""The space of the linear game: the stochastic one, with its means laid out as action vectors and a theta."""

import math
from collections.abc import Sequence

import numpy as np

from ...bounds.instance.values import Floats, real
from .means import MOST_TYPED_NUMBERS, Means
from .noise import SubgaussianNoise
from .parameters import USUAL, Choices, Keywords, Point, SearchParameter, categorical, log_grid, rounded, size
from .space import HorizonAndDelta, SpacePart

DIMENSION = size("dimension", 1, 20)
ACTION_SETS = size("action sets", 1, 40)
LAYOUT = categorical("layout", "fan", "orthogonal", "scattered")
SPREAD = SearchParameter("spread", (0.0, 0.001, 0.01, 0.1, 0.3, 0.6, 1.0), (1.0, 0.0, 0.1))
"""How much of the room that its norm leaves an action uses, at right angles to theta. Near 0, actions are parallel."""
AXES = categorical("axes", "aligned", "turned")
LEVELS = categorical("levels", "same", "alternating")
"""Whether every other set has half the means."""
GROWTH_BY_SET = SearchParameter("growth by set", (0.1, 0.5, 1, 1.2, 1.5, 2, 3, 10), (1, 2, 10))
"""How many times as long the actions of a set are as those of the set before."""
GROWTH_BY_ACTION = SearchParameter("growth by action", (0.01, 0.1, 0.5, 1, 1, 1, 2, 10, 100), (1,))
"""The same, from one action of a set to the next."""

LAMBDA = SearchParameter(
    "lambda", [1e-10, 1e-8, 1e-6, 1e-4, *log_grid(0.001, 1000, (1, 3)), 1e4, 1e6], (1.0, 10.0, 0.1, 100.0, 0.01)
)
"""In units of action_norm², where that is above 1."""
ACTION_NORM = SearchParameter("action_norm", log_grid(0.01, 100, (1, 2, 5)), (1.0, 10.0, 0.1))
THETA_NORM = SearchParameter("theta_norm", [*log_grid(0.1, 20, (1, 2, 5)), 100.0, 1000.0], (1.0, 2.0, 10.0))
"""In units of 1/action_norm, since it is their product that limits the means."""
_OF_THE_VECTORS = (DIMENSION, ACTION_SETS, LAYOUT, SPREAD, AXES, LEVELS, GROWTH_BY_SET, GROWTH_BY_ACTION)
_SHORTEST = 1e-8
_TURN = np.array([[0.6, 0.8], [-0.8, 0.6]])
"""A rotation that keeps decimals short."""


class ActionVectors(Means):
    """Actions and a theta that have the means drawn, and norms up to the stated ones."""

    working_keywords = ("means",)

    def parameters(self) -> Sequence[SearchParameter]:
        return *super().parameters(), *_OF_THE_VECTORS

    def usual_values(self) -> Point:
        assert self.usual.linear
        sets, _, dimension = self.usual.linear.actions.shape
        return {**super().usual_values(), "dimension": dimension, "action sets": sets}

    def held(self) -> Point:
        return self.usual_values() if self.fixed.keys() & {"actions", "theta"} else {}

    def idle(self, point: Point) -> set[str]:
        if point["source"] == USUAL:
            return {*super().idle(point), "arms", *(parameter.name for parameter in _OF_THE_VECTORS)}
        idle = {"levels", "growth by set"} if point["action sets"] == 1 else set()
        if point["dimension"] == 1:
            return idle | {"layout", "spread", "axes"}
        return idle | ({"spread"} if point["layout"] == "orthogonal" else set())

    def extremes(self) -> Sequence[Point]:
        """Actions that outgrow all before them in every round, and actions that are nearly parallel."""
        unregularised = {"lambda": LAMBDA.values[0], "action sets": 1}
        growing = [{"growth by set": by, "action sets": n, "horizon": n} for by, n in ((10, 5), (2, 15), (1.2, 40))]
        shapes: list[Point] = [{**each, "dimension": d} for d in (1, 3) for each in growing]
        return [{**unregularised, **shape} for shape in (*shapes, {"spread": SPREAD.values[1], "dimension": 2})]

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        options.pop("default_mean", None)
        if point["source"] == USUAL:
            assert self.usual.linear
            options["means"] = self.usual.linear.means
            return
        super().add_options(options, point, choices)
        stated = {**self.params, **options.get("params", {})}
        action_norm, theta_norm = (real(name, stated.get(name, 1)) for name in ("action_norm", "theta_norm"))
        dimension = min(point["dimension"], MOST_TYPED_NUMBERS // point["arms"])
        sets = min(point["action sets"], point["horizon"], MOST_TYPED_NUMBERS // (point["arms"] * dimension))
        means = self._means_by_set(options["means"], sets, point["levels"])
        if not min(action_norm, theta_norm) > 0:
            return
        if point["layout"] == "orthogonal" and dimension > 1:
            actions, theta = _along_axes(means, dimension, action_norm, theta_norm)
        else:
            actions, theta = _around_theta(means, dimension, action_norm, theta_norm, point)
        if point["axes"] == "turned":
            actions, theta = _turned(actions), _turned(theta)
        lengths = np.outer(_lengths(point["growth by set"], sets), _lengths(point["growth by action"], means.shape[1]))
        if (lengths < 1).any():
            actions = np.vectorize(rounded)(actions * lengths[..., None])
        options.update(actions=actions if sets > 1 else actions[0], theta=theta, means=(actions @ theta).clip(0, 1))

    def _means_by_set(self, means: Floats, sets: int, levels: str) -> Floats:
        """The best action moves on by one in each set, and a baseline keeps its place."""
        first = int(self.reading.conservative)
        rows = np.array([[*means[:first], *np.roll(means[first:], turn)] for turn in range(sets)])
        if levels == "alternating":
            rows[1::2] /= 2
        return rows


def _lengths(growth: float, count: int) -> Floats:
    """Round factors up to 1, each about `growth` times the one before."""
    powers = np.arange(count) * math.log(growth)
    return np.array([rounded(max(_SHORTEST, factor), 2) for factor in np.exp(powers - powers.max())])


def _around_theta(
    means: Floats, dimension: int, action_norm: float, theta_norm: float, point: Point
) -> tuple[Floats, Floats]:
    """Theta lies on the first axis. Across it, actions take the other axes in turn, or point every way."""
    along = _cut(means * min(1, action_norm * theta_norm / max(means.max(), 1e-300)) / theta_norm, 6)
    room = point["spread"] * np.sqrt(np.maximum(0, action_norm**2 - along**2))
    if point["layout"] == "scattered":
        # RandomState's stream is frozen, so a point is the same instance under every version of NumPy.
        across = np.random.RandomState(0).standard_normal((means.size, dimension - 1))
        across /= np.linalg.norm(across, axis=1, keepdims=True)
    else:
        across = np.resize(np.vstack([np.eye(dimension - 1), -np.eye(dimension - 1)]), (means.size, dimension - 1))
    sideways = _cut(room[..., None] * across.reshape(*means.shape, dimension - 1), 3)
    return np.concatenate([along[..., None], sideways], axis=-1), theta_norm * np.eye(dimension)[0]


def _along_axes(means: Floats, dimension: int, action_norm: float, theta_norm: float) -> tuple[Floats, Floats]:
    """Action i lies on axis i mod d, as the arms of an ordinary bandit do. Means shrink as far as the norms demand."""
    axes = np.eye(dimension)[np.arange(means.shape[1]) % dimension]
    highest = (means[..., None] * axes).max(axis=(0, 1))
    lengths = np.divide(means, axes @ highest, out=np.ones_like(means), where=axes @ highest > 0)
    theta = highest * min(1 / action_norm, theta_norm / max(float(np.linalg.norm(highest)), 1e-300))
    return _cut(action_norm * lengths[..., None] * axes, 6), _cut(theta, 6)


def _cut(values: Floats, digits: int) -> Floats:
    """Rounded toward 0, so that no norm or mean grows. The digits are counted from the largest value's first."""
    if not values.any():
        return values + 0.0
    places = digits - 1 - math.floor(math.log10(np.abs(values).max()))
    short: Floats = (np.trunc(values * 10.0**places * (1 + 1e-14)) / 10.0**places).round(places) + 0.0
    return short


def _turned(vectors: Floats) -> Floats:
    paired, turned = vectors.shape[-1] // 2 * 2, vectors.copy()
    pairs = vectors[..., :paired].reshape(-1, 2) @ _TURN
    turned[..., :paired] = np.reshape([rounded(entry) for entry in pairs.flat], turned[..., :paired].shape)
    return turned


class LinearTuning(SpacePart):
    """Lambda and the stated norms, as far as the theorem leaves them free and the user has not given them."""

    def parameters(self) -> Sequence[SearchParameter]:
        return LAMBDA, ACTION_NORM, THETA_NORM

    def held(self) -> Point:
        return {each.name: each.simplest for each in self.parameters() if each.name in self.params}

    def idle(self, point: Point) -> set[str]:
        return {"action_norm", "theta_norm"} if point["source"] == USUAL else set()

    def add_options(self, options: Keywords, point: Point, choices: Choices) -> None:
        is_usual = point["source"] == USUAL
        action_norm = real("action_norm", self.params.get("action_norm", 1 if is_usual else point["action_norm"]))
        drawn = {"lambda": point["lambda"] * max(1, action_norm**2)}
        if not is_usual and action_norm > 0:
            drawn |= {"action_norm": action_norm, "theta_norm": rounded(point["theta_norm"] / action_norm, 3)}
        if moved := {name: rounded(value) for name, value in drawn.items() if value != 1 and name not in self.params}:
            options["params"] = {**self.params, **moved}


PARTS = (HorizonAndDelta, ActionVectors, SubgaussianNoise)
