"""What `stress` finds with no hint of the instance, and what it leaves alone.

python benchmarks/stress.py false          the known false statements, on 10 seeds
python benchmarks/stress.py conjectures    other false bounds, which fail only in some corner
python benchmarks/stress.py weakened       theorems with a little less of their log(1/δ), which only tilted runs refute
python benchmarks/stress.py linear-regret  policies whose regret passes the bound late; an open suspect counts as found
python benchmarks/stress.py true           every corrected theorem, with its tightest ratio

Each search makes the default effort once, however many `--seconds` a loaded machine needs for it.
"""

import argparse
import statistics
import sys
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

from regretproof.bounds.catalogue import CATALOGUE
from regretproof.cli.main import run
from regretproof.verification import stress

FALSE = [
    ("conservative-ucb", {"variant": "printed", "claim": "budget"}),
    ("exp4", {"variant": "printed"}),
    ("contextual-exp3", {"variant": "plain-rate"}),
    ("exp3", {"bound": "0.4*sqrt(2*n*K*log(K))"}),
]
LOG_VOLUME = "d*log(1 + n*action_norm^2/(d*lambda))"
SCALE, MARGIN = "(d*(sqrt(lambda)*theta_norm + 1))", "(Delta_l + alpha*r_l)"
CONJECTURES = [
    ("conservative-ucb", {"variant": "printed-simple", "claim": "coverage"}),
    ("safe-play-exp3-ix", {"variant": "printed"}),
    ("exp3", {"bound": "0.6*sqrt(2*n*K*log(K))"}),
    ("exp3", {"bound": "1.5*sqrt(n*K)"}),
    ("exp3", {"bound": "3*n^0.4*sqrt(K*log(K))"}),
    ("exp3-anytime", {"bound": "8*sqrt(n*log(K))"}),
    ("exp3-ix", {"bound": "1.2*sqrt(2*n*K*log(K))"}),
    ("exp3p", {"bound": "2*sqrt(n*K*log(K/delta))"}),
    ("exp4", {"bound": "1.5*sqrt(n*K)"}),
    ("contextual-exp3", {"bound": "4*sqrt(2*n*K*log(K))"}),
    ("conservative-ucb", {"bound": "2*sqrt(n*K*L) + K + 16*K*L/alpha"}),
    ("conservative-ucb", {"bound": "2*sqrt(n*K*L) + K + (2*(K + 1) + 16*K*L)/mu[0]"}),
    ("conservative-ucb", {"bound": "50*K*L/(alpha*mu[0]) + 10*K/(alpha*mu[0])"}),
    ("budget-first", {"bound": "5*W"}),
    ("unbalanced-moss", {"bound": "10*sqrt(n*K)"}),
    ("safe-play", {"bound": "10*sqrt(n*K*log(K/delta))"}),
    ("conservative-lower-bound", {"bound": "10*sqrt(n*K)"}),
    ("linucb", {"claim": "potential", "bound": "2*d*log(1 + n/d)"}),
    ("linucb", {"claim": "coverage", "bound": "sqrt(lambda)*theta_norm + sigma*sqrt(2*log(1/delta) + d*log(1 + t/d))"}),
    (
        "linucb",
        {"bound": f"(1 + sqrt(lambda)*theta_norm + sqrt(2*log(1/delta) + {LOG_VOLUME}))*sqrt(8*n*{LOG_VOLUME})"},
    ),
    (
        "clucb",
        {
            "claim": "forced-rounds",
            "bound": f"1 + 114*{SCALE}^2*log(62*{SCALE}/(sqrt(delta)*{MARGIN}))^2/(alpha*r_l*{MARGIN})",
        },
    ),
]
PLAIN = Path(__file__).with_name("linear_regret.py")
LINEAR_REGRET = [
    ("ucb1", {"policy": "index:mean + 1.29/sqrt(pulls)"}),
    ("ucb1", {"policy": "index:mean + sqrt(2/pulls)"}),
    ("ucb1", {"policy": "index:mean + sqrt(2*log(t)/min(pulls, 1000))"}),
    ("ucb1", {"policy": "index:mean + sqrt(0.1*log(n)/pulls)"}),
    ("ucb-anytime", {"policy": "index:mean + 3/sqrt(pulls)"}),
    ("ucb1", {"policy": f"{PLAIN}:SmallBonus"}),
    ("ucb1", {"policy": f"{PLAIN}:ConstantExploration"}),
]
WEAKENED_UCB = f"{Path(__file__).with_name('weakened.py')}:CONSERVATIVE_UCB"
WEAKENED = [
    ("confidence-sequence", {"bound": "sigma*sqrt((1 + 1/t)*(1.8*log(1/delta) + log(1 + t))/t)"}),
    ("confidence-sequence", {"bound": "sigma*sqrt((1 + 1/t)*(1.9*log(1/delta) + log(1 + t))/t)"}),
    (WEAKENED_UCB, {}),
    (WEAKENED_UCB, {"claim": "budget"}),
]
SUITES = {"false": FALSE, "conjectures": CONJECTURES, "weakened": WEAKENED, "linear-regret": LINEAR_REGRET}


def one_search(theorem: str, seconds: float, **keywords):
    with patch("regretproof.verification.commands.stress.SECONDS", seconds):
        return stress(theorem, seconds=seconds, progress=False, **keywords)


def described(outcome) -> str:
    if not outcome.experiment:
        return str(outcome.verdict)
    where = f"{outcome.experiment.instance} {outcome.keywords.get('params', '')}"
    return f"{outcome.verdict}, ratio {outcome.ratio:.3g} in {outcome.runs:,} runs on {where}"


def replays(arguments: list[str]) -> bool:
    with redirect_stdout(StringIO()):
        return run(arguments) == 1


def find_all(statements: list[tuple[str, dict[str, str]]], seeds: range, suspects_count: bool, **effort: float) -> bool:
    all_found = True
    for theorem, keywords in statements:
        found, seconds, last = 0, [], ""
        for seed in seeds:
            started = time.process_time()
            result = one_search(theorem, seed=seed, **keywords, **effort)
            seconds.append(time.process_time() - started)
            is_open = suspects_count and result.closest.is_suspect
            found += is_open or (result.verdict == "refuted" and replays(result.replay))
            last = described(result.closest)
        all_found &= found >= 0.9 * len(seeds)
        print(f"{theorem} {' '.join(f'--{name} {value!r}' for name, value in keywords.items())}")
        print(f"  {found} of {len(seeds)}; CPU s: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}")
        print(f"  last: {last}", flush=True)
    return all_found


def leave_alone(theorems: list[str], seed: int, **effort: float) -> bool:
    verdicts = []
    for theorem in theorems:
        started = time.process_time()
        result = one_search(theorem, seed=seed, **effort)
        verdicts.append(result.verdict)
        tried = f"{result.effort.instances:,} instances, horizons to {result.effort.longest_horizon:,}; {result.effort}"
        print(f"{theorem}: {result.verdict}; {tried}; {time.process_time() - started:.0f} CPU s")
        for each in result.claims:
            print(f"  {each.name}: {described(each)}", flush=True)
    return all(verdict == "unrefuted" for verdict in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=[*SUITES, "true"])
    parser.add_argument("theorems", nargs="*", help="only these")
    parser.add_argument("--seconds", type=float, default=3600)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_intermixed_args()
    theorems, effort = given.theorems or list(CATALOGUE), {"seconds": given.seconds, "workers": given.workers}
    if given.suite == "true":
        return int(not leave_alone(theorems, given.first_seed, **effort))
    statements = [each for each in SUITES[given.suite] if not given.theorems or each[0] in theorems]
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    return int(not find_all(statements, seeds, given.suite == "linear-regret", **effort))


if __name__ == "__main__":
    sys.exit(main())
