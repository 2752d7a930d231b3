"""How well `conform` tells faulty policies from correct ones, and what users' own code costs in the harness.

python benchmarks/conform.py [faulty] [correct] [harness] [draft] [--seconds 60] [--seeds 1] [--workers N]
    [--only PATTERN] [--every N]
"""

import argparse
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import loky
from regretproof.bounds import InputError, UserCodeError
from regretproof.verification import conform, simulate, verify

ROOT = Path(__file__).resolve().parent.parent
sys.path += [str(ROOT / "tests" / "support"), str(ROOT / "examples" / "draft_paper")]


def timed(call, *arguments, **keywords):
    """The result, the seconds on the clock, and the CPU seconds of this process alone."""
    wall, cpu = time.perf_counter(), time.process_time()
    return call(*arguments, **keywords), time.perf_counter() - wall, time.process_time() - cpu


def conform_on_some(name, every, **keywords):
    """The results on every so many of the probes, up to the first refutation. Without `every`, one on them all."""
    if not every:
        return [conform(name, **keywords)]
    results = [conform(name, probe=0, **keywords)]
    for probe in range(every, len(results[0].probes.designs), every):
        if results[-1].verdict != "refuted":
            with suppress(InputError):  # No instance of this size meets the assumptions.
                results.append(conform(name, probe=probe, **keywords))
    return results


def count_refuted(policies, options):
    refuted = tried = 0
    print(f"{'policy':<42}{'as':<27}{'verdict':<13}{'choices':>11}{'longest':>11}{'wall s':>8}{'CPU s':>7}")
    for label, (policy, name, keywords) in policies.items():
        for seed in range(options.seeds) if re.search(options.only, label) else ():
            tried += 1
            try:
                effort = {"seconds": options.seconds, "workers": options.workers, "seed": seed}
                results, wall, cpu = timed(conform_on_some, name, options.every, policy=policy, **effort, **keywords)
            except UserCodeError as error:
                print(f"{label:<42}{name:<27}{str(error).splitlines()[0]}", flush=True)
                continue
            result = next((each for each in reversed(results) if each.verdict != "unrefuted"), results[0])
            refuted += result.verdict == "refuted"
            longest = max(each.to_json()["longest_run"] for each in results)
            sizes = f"{sum(each.choices for each in results):>11,}{longest:>11,}"
            print(f"{label:<42}{name:<26.26} {result.verdict:<13}{sizes}{wall:>8.1f}{cpu:>7.1f}", flush=True)
            for finding in [result.match.sentence] if result.match else result.symptoms:
                print(f"    {finding}")
    print(f"refuted: {refuted} of {tried}\n")


def faulty(options):
    import faulty_policies
    import faulty_textbook
    import faulty_tuned

    count_refuted(faulty_policies.FAULTY | faulty_textbook.FAULTY | faulty_tuned.FAULTY, options)


def correct(options):
    import correct_policies
    import correct_textbook
    import correct_tuned

    count_refuted(correct_policies.CORRECT | correct_textbook.CORRECT | correct_tuned.CORRECT, options)


class Idle:
    def __init__(self, setting, rng):
        pass

    def choose(self, context):
        return 1

    def update(self, arm, reward):
        pass


def bare_loop(rounds):
    policy = Idle(None, None)
    for _ in range(rounds):
        policy.update(policy.choose(None), 0.5)


def harness(options):
    from correct_policies import Exp3

    simulate(Idle, runs=1, horizon=10)
    for runs, horizon in (1000, 2000), (10_000, 100), (16, 100_000), (4, 200_000), (1, 500_000):
        cpu = timed(simulate, Idle, runs=runs, horizon=horizon, workers=1)[2] - timed(bare_loop, runs * horizon)[2]
        print(f"{runs:>6,} runs of {horizon:>7,} rounds: the harness adds {cpu / runs / horizon * 1e6:.2f} µs a round")
    cores, what = loky.cpu_count(), {"means": "0.8,0.5,0.2", "noise": "bernoulli", "horizon": 10_000}
    simulate(Exp3, runs=32, workers=cores, **what)
    one, every = (timed(simulate, Exp3, runs=256, workers=workers, **what)[1] for workers in (1, cores))
    print(f"a plain Exp3 on {cores} cores is {one / every:.2f} times as fast as on one\n")


def draft(options):
    from reserve_theorem import RESERVE_UCB
    from reserve_ucb_compiled import CompiledReserveUcb

    what = {"means": "0.5,0.6,0.4,0.4,0.4", "alpha": 0.1, "horizon": 10_000, "workers": 1}
    policies = {"conservative-ucb": "conservative-ucb", CompiledReserveUcb: RESERVE_UCB}
    least = {}
    for _ in range(4):
        for policy, theorem in policies.items():
            cpu = timed(verify, theorem, policy=policy, claim=["budget", "regret"], runs=4096, **what)[2]
            least[policy] = min(cpu, least.get(policy, cpu))
    built_in, own = (4096 * what["horizon"] / cpu / 1e6 for cpu in least.values())
    print(f"millions of rounds a second: built-in {built_in:.0f}, the draft's {own:.0f}; ratio {own / built_in:.2f}\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (faulty, correct, harness, draft)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--only", default="", help="a regular expression for the policies' class names")
    parser.add_argument("--every", type=int, help="play only one probe in so many")
    chosen = parser.parse_args()
    for name in chosen.parts:
        parts[name](chosen)
