"""What a user's compiled policy exposes, checked and kept apart from what the environment and the monitors do."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...bounds.errors import UserCodeError
from ..engine.block import Block
from ..engine.kernels import Now, kernel
from ..engine.stopping import RECOMMENDATION
from .exposures import EXPOSURES, Exposure

_PROBABILITIES = "probabilities"


def own_name(name: str) -> str:
    """The key in `block.exposed` of an array that a user named."""
    return f"own {name}"


def pass_on_exposures(policy: str, declared: Collection[str], inner: Block, block: Block) -> None:
    """From the block that the policy was attached to. An array that a claim reads stands still once its run stops."""
    if isinstance(declared, str):
        raise UserCodeError(f'{policy} sets exposes to a string, but it must be a tuple: ("{declared}",).')
    if RECOMMENDATION in inner.exposed and RECOMMENDATION not in declared:
        raise UserCodeError(f'{policy} recommends arms; set exposes = ("recommendation",) on it.')
    known = {name: each for name, each in EXPOSURES.items() if name in declared}
    for name in sorted((known.keys() & block.wanted) - inner.exposed.keys() - {RECOMMENDATION}):
        raise UserCodeError(f"{policy} lists {name!r} in exposes, so its attach must set block.exposed[{name!r}].")
    known[_PROBABILITIES] = Exposure(_PROBABILITIES, per_arm=True)
    for name, values in inner.exposed.items():
        is_read = name in block.wanted and name != RECOMMENDATION
        if is_read or name == _PROBABILITIES:
            _check(f"{policy} exposes {name!r}", values, known.get(name), inner)
        if is_read and name != _PROBABILITIES:
            values = _until_the_stop(values, block) if RECOMMENDATION in declared else values
            block.read_from_user_kernels.append(values.reshape(-1, block.runs))
        block.exposed[name if name in known else own_name(name)] = values


def _check(subject: str, values: Any, known: Exposure | None, block: Block) -> None:
    makers = "block.per_arm or block.per_run"
    if not (isinstance(values, np.ndarray) and values.flags.c_contiguous and values.shape[-1:] == (block.runs,)):
        raise UserCodeError(f"{subject}, but its last axis must be the run; expose a whole array from {makers}.")
    if known and (values.shape[:-1], values.dtype) != ((block.arms,) * known.per_arm, known.dtype):
        maker = "block.per_arm" if known.per_arm else "block.per_run"
        raise UserCodeError(f"{subject} in another shape or type than {maker}(dtype=np.{known.dtype.__name__}) has.")
    if not block.is_reached_by_a_step(values):
        raise UserCodeError(
            f"{subject}, but no step has that array, so it would never change. A copy or a result of arithmetic is "
            f"made just once, in attach; expose an array from {makers} that a kernel writes."
        )


def _until_the_stop(values: Any, block: Block) -> Any:
    kept = block.per_run(*values.shape[:-1], dtype=values.dtype)
    block.on("update", _copy_while_running, (values.reshape(-1, block.runs), kept.reshape(-1, block.runs)))
    return kept


@kernel
def _copy_while_running(state: tuple[Any, Any], now: Now) -> None:
    values, kept = state
    for row in range(len(values)):
        for run in range(now.runs):
            kept[row, run] = values[row, run] if now.active[run] else kept[row, run]
