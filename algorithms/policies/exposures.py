"""What a policy can expose for a claim to be about. It lists each in `exposes`, and fills it in `block.exposed`."""

from typing import NamedTuple

import numpy as np


class Exposure(NamedTuple):
    """An array with an entry for each run or, if `per_arm`, arms × runs."""

    wording: str
    dtype: type = np.float64
    per_arm: bool = False


EXPOSURES = {
    "average": Exposure("intervals"),
    "width": Exposure("intervals"),
    "follows_base": Exposure("forced rounds", np.bool_),
    "estimated_losses": Exposure("estimated losses", per_arm=True),
    "estimated_gains": Exposure("estimated gains", per_arm=True),
    "recommendation": Exposure(
        "recommendation, which a class gives with a method recommend(self) or, if compiled, lists in exposes", np.int64
    ),
}
