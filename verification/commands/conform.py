"""`conform`: does a policy play as another does?"""

from typing import Any, Unpack

from ...algorithms.engine.engine import Engine
from ...algorithms.players import read_params
from ...bounds.instance.keywords import InstanceKeywords
from ...bounds.instance.values import whole
from ...bounds.scalars import read_seed
from ..conformance.probes import Probes
from ..conformance.procedure import ConformanceTest
from ..conformance.reference import Reference
from ..conformance.result import Conformance
from ..options import ERROR_RATE, SECONDS, read_error_rate, read_seconds
from ..output import FolderName, Formats, saved, start_command
from ..output.progress import showing_progress


def conform(
    built_in: Any,
    *,
    policy: Any,
    variant: str | None = None,
    params: Any = None,
    base: str | None = None,
    seconds: float = SECONDS,
    error_rate: float = ERROR_RATE,
    seed: int = 0,
    probe: int | None = None,
    workers: int | None = None,
    patience: float | None = None,
    progress: bool | None = None,
    out: FolderName | None = None,
    format: Formats = None,
    **instance: Unpack[InstanceKeywords],
) -> Conformance:
    """Test whether `policy` plays as the first policy does: a built-in one, `index:FORMULA` or a class.

    `instance` holds any keywords of an instance, as for `verify`. They are held fixed, and the rest is varied.
    The effort is fixed in rounds, and if `seconds` end first the verdict is inconclusive.
    A correct policy is refuted with probability at most `error_rate`. `probe` plays only the instance of that number.
    """
    folder = start_command(out, format)
    reference, engine = Reference(built_in, variant, base, read_params(params)), Engine.of(workers, patience)
    probes = Probes(reference, policy, instance, read_seed(seed))
    test = ConformanceTest(
        probes,
        policy,
        read_seconds(seconds),
        read_error_rate(error_rate),
        range(len(probes.designs)) if probe is None else [whole("probe", probe, 0, len(probes.designs) - 1)],
    )
    with showing_progress(engine, f"{test.first.reference.name}, rounds", progress):
        result = test.conclude(engine)
    return saved(result, folder)
