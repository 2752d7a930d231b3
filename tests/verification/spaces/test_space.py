"""The one space of instances, with each source of choices."""

from random import Random

import numpy as np
import pytest
from regretproof.bounds.catalogue import CATALOGUE
from regretproof.bounds.errors import InputError
from regretproof.bounds.model import Game
from regretproof.verification import stress
from regretproof.verification.conformance.probe_choices import ProbeChoices
from regretproof.verification.search.neighbourhood import Neighbourhood
from regretproof.verification.spaces import registry
from regretproof.verification.spaces.parameters import categorical
from regretproof.verification.spaces.query import TheoremQuery
from regretproof.verification.spaces.space import HORIZON, SpacePart


def on_the_grid(query):
    moves, random = Neighbourhood(query), Random(0)
    return lambda: moves.options(moves.neighbour(moves.random_point(random), random))


def off_the_grid(query):
    choices = ProbeChoices("0")
    sizes = ({"arms": choices.pick((2, 3, 7)), "horizon": choices.pick((500, 5000))} for _ in range(1000))
    return lambda: query.space.options(query.space.draw(choices, next(sizes)), choices)


def instances(query, source, count=30):
    draw, found = source(query), []
    for _ in range(count):
        try:
            found.append(query.applied(draw()).instance)
        except InputError:
            continue
    return found


@pytest.mark.parametrize("source", [on_the_grid, off_the_grid])
@pytest.mark.parametrize(
    ("name", "fixed"),
    [
        ("conservative-ucb", {"means": [0.3, 0.7, 0.1], "delta": 0.02}),
        ("conservative-ucb", {"arms": 6, "default_mean": 0.25, "alpha": 0.33, "sigma": 0.75, "horizon": 123}),
        ("safe-play", {"adversary": "drain-budget", "default_mean": 0.25}),
        ("exp3", {"noise": "uniform", "arms": 9}),
        ("exp4", {"advice": [[1, 0, 0], [0, 0.5, 0.5]]}),
        ("contextual-exp3", {"contexts": [0, 0, 1, 2]}),
    ],
)
def test_what_is_given_is_held_and_the_rest_varies(name, fixed, source):
    query = TheoremQuery(name, fixed)
    drawn = instances(query, source)
    assert len({str(instance) for instance in drawn}) >= 12
    for instance in drawn:
        found, wanted = instance.to_json(), query.usual.to_json()
        assert all(found[key] == wanted[key] for key in fixed)


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_usual_point_is_the_default_instance(name):
    query = TheoremQuery(name, {})
    start, usual = query.applied(query.space.options(query.space.point({}))).instance, query.usual
    assert np.array_equal(start.rewards.means, usual.rewards.means)
    assert (start.horizon, start.delta, start.alpha) == (usual.horizon, usual.delta, usual.alpha)


def test_every_game_has_a_space():
    assert {game.value for game in Game} <= registry.GAME_SPACES.keys()


def test_a_game_without_a_space_is_an_error(monkeypatch):
    monkeypatch.delitem(registry.GAME_SPACES, "experts")
    with pytest.raises(InputError, match="'experts' has no space of instances"):
        stress("exp4")


@pytest.mark.parametrize("source", [on_the_grid, off_the_grid])
def test_a_declared_part_narrows_the_games_noises(source, monkeypatch):
    class OnlyCoins(SpacePart):
        def parameters(self):
            return [categorical("noise", "bernoulli")]

    monkeypatch.setattr("regretproof.verification.spaces.query.declared_parts", lambda *_: [OnlyCoins])
    drawn = [each for each in instances(TheoremQuery("exp3", {}), source) if "means" in each.options]
    assert {each.to_json()["noise"] for each in drawn} == {"bernoulli"}


def test_a_size_shrinks_to_round_values_the_boldest_first():
    assert HORIZON.simpler(700) == [1, 10, 100, 500] and HORIZON.simpler(1) == []
