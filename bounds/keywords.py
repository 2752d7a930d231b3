"""The keywords of an instance that games share. `--help` reads them, so this imports neither sympy nor NumPy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from .replay import flag_of
from .scalars import whole, within

MOST_ARMS = 1_000_000
LONGEST_HORIZON = 10**15


@dataclass(frozen=True)
class Keyword:
    """A keyword of the API, which is also an option of the command and a key of a study."""

    name: str
    metavar: str
    help: str
    read: Callable[[str, Any], Any] | None = None
    """It takes the name and the value. A value that depends on others is left to the game's own `read`."""
    default: Any = None
    takes_list: bool = False
    looks_repeatable: bool = False

    @property
    def flag(self) -> str:
        return flag_of(self.name)


def defaults_of(keywords: Iterable[Keyword]) -> dict[str, Any]:
    return {keyword.name: keyword.default for keyword in keywords if keyword.default is not None}


def _share(brackets: str, example: float) -> Callable[[str, Any], float]:
    return partial(within, low=0, high=1, brackets=brackets, example=example)


_listed = partial(Keyword, takes_list=True, looks_repeatable=True)

DATA = (
    _listed("rewards", "TABLE", "Your table of rounds by arms: replayed if adversarial, else resampled."),
    _listed("log", "FILE", "Your rows of arm and reward, resampled for each arm."),
    _listed("counts", "FILE", "Your arms' trials and successes."),
    Keyword("default_arm", "NAME", "The data's default arm.  [default: one named like a control, else the first]"),
    Keyword(
        "range", "LOW,HIGH", "The least and the greatest possible reward, for data outside [0, 1].", takes_list=True
    ),
    _listed("columns", "A,B,…", "A table's arms, a log's ARM,REWARD, or counts' ARM,TRIALS,SUCCESSES."),
    Keyword("sheet", "NAME", "The workbook's sheet."),
    Keyword("header", "ROW", "The number of the data's header row, or none, where that is not clear."),
    Keyword("decimal", "MARK", "The data's decimal mark, point or comma, where that is not clear."),
    Keyword("blank", "HOW", "What a blank in the data means: zero, or skip to leave its row out."),
    Keyword("repeats", "HOW", "What to do where counts have several rows for an arm: add."),
    Keyword("rows", "HOW", "as-is: each row is one round, pull or arm, and in order, however it looks."),
    Keyword("propensity", "COLUMN", "The log's column of propensities, or none, where that is not clear."),
)
ARMS = (
    _listed("means", "M0,M1,…", "The arms' means; arm 0 is the default. 0x99 is 99 zeros; `;` separates contexts."),
    *DATA,
    Keyword(
        "adversary",
        "NAME",
        "switching[:phases=,gap=,growth=], drift[:cycles=,gap=], minimax[:gap=], punish-likeliest, drain-budget, "
        "last-untried or file.py:Class.",
    ),
    Keyword("arms", "K", "The number of arms, where no means are given.", partial(whole, low=2, high=MOST_ARMS)),
    Keyword(
        "noise",
        "NAME",
        "gaussian, bernoulli, uniform, rademacher, none, finite:OFFSET=PROBABILITY,… or file.py:Class.",
        takes_list=True,
    ),
    Keyword(
        "sigma",
        "S",
        "The Gaussian's standard deviation, or another noise's subgaussian constant.",
        partial(within, low=1e-100, high=1e100, brackets="[]", example=1),
    ),
    Keyword(
        "default_mean", "M", "The default arm's mean; against an adversary, its constant reward.", _share("[]", 0.5)
    ),
)
PLAY = (
    Keyword("horizon", "N", "The number of rounds; 1e6 is fine.", partial(whole, low=1, high=LONGEST_HORIZON), 10_000),
    Keyword("alpha", "A", "The share of the default's reward that may be lost.", _share("[]", 0.05)),
    Keyword("delta", "D", "The failure probability that the theorem allows.", _share("()", 0.05), 0.05),
)
