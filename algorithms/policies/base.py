"""What a policy is told, and the base class of compiled policies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ...bounds.instance.instance import ROUNDING, Instance
from ..engine.block import Block

TIE = ROUNDING / 16
"""A policy takes a budget this close to 0, for each round and unit of mu[0], as 0. The harness allows 16 times more."""

Tunings = Mapping[str, tuple[str, ...]]
"""What a built-in policy reads from `setting.params`, and the counts that each may vary with."""

ValueOutside = Callable[[str, float, float], float | None]
"""For a tuning's name and a range: a value outside it that the tuning takes, if there is one."""


@dataclass(frozen=True)
class Setting:
    """All that a policy may know. `contexts` and `experts` are counts, or None; `params` holds the tuning.

    A linear bandit has a `dimension`. Its baseline's mean in round t is `default_means[(t - 1) % len(default_means)]`,
    and `default_mean` is their average.
    """

    arms: int
    horizon: int
    alpha: float | None = None
    delta: float | None = None
    sigma: float = 1.0
    default_mean: float | None = None
    contexts: int | None = None
    experts: int | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    game: str = field(default="adversarial", repr=False)
    dimension: int | None = None
    default_means: tuple[float, ...] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, instance: Instance, knows_default: bool = True) -> "Setting":
        default_means = instance.default_means if knows_default else None
        return cls(
            arms=instance.arms,
            horizon=instance.horizon,
            alpha=instance.alpha,
            delta=instance.delta,
            sigma=instance.sigma,
            default_mean=instance.default_mean if knows_default else None,
            contexts=instance.contexts.count if instance.contexts else None,
            experts=instance.experts.count if instance.experts else None,
            game=str(instance.game),
            dimension=instance.linear.dimension if instance.linear else None,
            default_means=None if default_means is None else tuple(default_means.tolist()),
        )


class CompiledPolicy(ABC):
    """A policy that plays a whole block of runs at once.

    `attach` allocates the state, and adds a `choose` step that sets `now.arm` and an `update` step that reads
    `now.reward`. Only a policy that `pauses` can be Safe-Play's base: it counts its own rounds, and learns nothing
    where `now.active` is false.
    """

    pauses = False
    deterministic = False
    plain = False
    reads_horizon = False
    """Whether its rule takes `setting.horizon`, and not only through its tuning."""
    reads_sigma = False
    """Likewise for `setting.sigma`."""
    knows_likeliest = False
    """Whether it exposes its `likeliest` arm, so that an adversary need not search its probabilities."""
    exposes: Collection[str] = ()
    """The entries of `EXPOSURES` that it fills."""
    tunings: ClassVar[Tunings] = {}
    defaults: ClassVar[Mapping[str, Any]] = {}
    """The parameters that no theorem tunes."""
    greatest: ClassVar[Mapping[str, float]] = dict.fromkeys(("eta", "gamma", "beta", "width"), 1e100)
    """The most that a tuning may be. One that is listed here must also be at least 0."""
    variants: ClassVar[tuple[str, ...]] = ("corrected",)
    """What --variant may call a policy that has no theorem."""
    rule: ClassVar[str] = ""
    """What a policy plays that has neither a theorem nor a `formula` to say so."""
    formula: Any = None
    """The index, if it plays each arm once and then by that alone."""
    usual_game: ClassVar[str] = "stochastic"
    """How an instance is read for a policy that has no theorem."""
    needs: ClassVar[tuple[str, str] | None] = None
    """The only game that it can play, and what to tell a user who gives it another."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    @classmethod
    def around(cls, setting: Setting, base: "CompiledPolicy") -> "CompiledPolicy":
        """For a policy whose theorem declares a base."""
        raise NotImplementedError(f"{cls.__name__} wraps no base.")

    @classmethod  # noqa: B027
    def check_tuning(cls, value_outside: ValueOutside) -> None:
        """Raise InputError where tunings that are each in range do not go together."""

    @abstractmethod
    def attach(self, block: Block) -> None: ...
