"""The keywords with which the public functions take an instance."""

from typing import Any, TypedDict


class InstanceKeywords(TypedDict, total=False):
    """Each also takes the text that its option takes on the command line."""

    means: Any
    rewards: Any
    adversary: Any
    arms: int | str
    noise: Any
    sigma: Any
    default_mean: float | str
    contexts: Any
    experts: int | str
    advice: Any
    actions: Any
    theta: Any
    horizon: Any
    alpha: Any
    delta: Any
    log: Any
    counts: Any
    default_arm: str | int
    range: Any
    columns: Any
    sheet: str | int
    header: str | int
    decimal: str
    blank: str
    repeats: str
    rows: str
    propensity: str
