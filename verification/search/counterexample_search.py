"""The search: several ways of choosing the next runs, which take turns by the work that each has used."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice
from random import Random
from typing import Any

from ...algorithms.engine.threads import OutOfTime
from ...bounds.model import TOGETHER
from ..checks.base import Check
from ..checks.rates import EveryRunCheck, JointCheck
from ..spaces.parameters import Point
from .best_trials import BestTrials
from .confirmation import ConfirmationTest, Refutation, shrunk
from .constant_chance import ConstantChanceSearch, try_a_smaller_delta
from .excess import ExcessSearch
from .extremes import extremes
from .linear_regret import LinearRegretSearch
from .local_search import LocalSearch
from .regret_growth import GrowthSearch
from .runner import TrialRunner
from .small_rates import SmallRateSearch
from .trials import Trial
from .visibility import VisibilityTest
from .work_shares import WORK_SHARES

_DRAWS_TO_BEGIN = 300
_TRIALS_TO_BEGIN = 10
_PATIENT_TURNS = 15
_IDLE_TURNS_TO_END = 300
_WORK_TO_OPEN = 0.1
"""A claim that has been vacuous on every instance for this long gets fewer turns."""
_QUICK_CONFIRMATION = 0.3
_TURNS_TO_SHARPEN = 100
_MOST_WORK_TO_SHARPEN = 3.0
_LEADS = 6
_OVERRUN = 0.5
"""The share of the effort by which a job may overrun it."""
_EFFORTS_FOR_SUSPECTS, _EFFORTS_FOR_A_FORECAST = 5, 2
_WAIT = 0.1
"""The work, for each unit of its share, that a costly heuristic is taken to have used, so that cheap ones go first."""
_REACH, _PLAIN_STOCHASTIC_REACH = 20, 0.3


@dataclass
class _Heuristic:
    """One way of choosing the next runs, with its share of the work and the work that it has used."""

    step: Callable[[], None]
    share: float
    work: float = 0.0
    claim: str | None = None


class CounterexampleSearch:
    """It shares the effort among its heuristics, and settles the suspects that they find."""

    def __init__(self, runner: TrialRunner, error_rate: float, seed: int, most_instances: float) -> None:
        self.runner, self.space = runner, runner.query.space
        self.confirmation = ConfirmationTest(runner, error_rate)
        self._seed, self.most_instances = seed, most_instances
        self.find: Refutation | None = None
        self.made_the_effort = False
        self._leads: list[tuple[Point, str]] = []
        self.linear_regret: dict[str, LinearRegretSearch] = {}
        self._idle, random = 0, Random(seed)
        self.first = self._first_trial(random)
        checks = self.first.experiment.checks
        self.best_trials = BestTrials((check.claim.name for check in checks), self.confirmation)
        self._local = LocalSearch(runner, self.best_trials, self.first, random, self._keep_if_best, self._growth)
        query, player = runner.query, self.first.experiment.player
        if not (player.uses_delta or player.own_code or query.theorem.rests_on("delta", query.parts)):
            self.space.held["delta"] = runner.query.usual.delta
        searched = [check for check in checks if self.has_own_search(check.claim.name)]
        self._small_rates = SmallRateSearch(runner, self.best_trials, searched, seed)
        usual = self._small_rates.usual, self.first.candidate.point
        self.visibility = VisibilityTest(self.best_trials, self.confirmation, usual)

    @property
    def work_needed(self) -> float:
        """The effort. If the time ran out in the steps that follow it, what those may come to."""
        runner, effort = self.runner, self.runner.cost_model.effort
        is_cut_short = not (self.made_the_effort or self.find) and runner.work >= effort
        return max(runner.most_work, runner.work + _OVERRUN * effort) if is_cut_short else effort

    def _first_trial(self, random: Random) -> Trial:
        """A trial of the usual instance, or else of any. Where all are refused, the first refusal is raised."""
        drawn = (self.runner.neighbourhood.random_point(random) for _ in range(_DRAWS_TO_BEGIN))
        points = chain([self.space.point({})], drawn)
        for candidate in islice(filter(None, map(self.runner.candidate, points)), _TRIALS_TO_BEGIN):
            if trial := self.runner.trial(candidate):
                return trial
        assert self.runner.first_refusal
        raise self.runner.first_refusal

    def run(self, seconds: float, stages: int) -> None:
        """Make the effort that `unrefuted` needs up to `stages` times, and shrink any counterexample."""
        self.runner.start(seconds, self.first)
        with suppress(OutOfTime):
            if find := self.seek(stages):
                self.runner.most_work, self.runner.is_shrinking = math.inf, True
                simpler = shrunk(self._sharpest(find), find.claim, self.confirmation)
                confirmed = simpler is not find.trial and self.confirmation.confirm(simpler, find.claim)
                self.find = confirmed if isinstance(confirmed, Refutation) else find

    def seek(self, stages: int) -> Refutation | None:
        """The first counterexample that is confirmed, as it is."""
        with suppress(OutOfTime):
            while self._leads and not self.find:
                self._local.retry(*self._leads.pop())
            self._search(stages)
        return self.find

    def aim_at(self, **statement: Any) -> None:
        """Go on against another `bound`, from the instances that have been tightest."""
        best, tilted_leads = self.best_trials, dict[str, list[Point]]()
        for claim in best.claims:
            ranked = [trial.candidate for trial in sorted(best.of(claim), key=lambda trial: trial.ratios[claim].low)]
            self._leads += [(each.point, claim) for each in ranked if not each.is_tilted][-_LEADS:]
            tilted_leads[claim] = [each.point for each in ranked if each.is_tilted][-_LEADS:]
        best.clear()
        self.visibility.doubts.clear()
        self._small_rates.restart(tilted_leads)
        self.runner.query, self.find, self.made_the_effort = self.runner.query.revised(**statement), None, False
        self._local.restart()

    def _sharpest(self, find: Refutation) -> Trial:
        """A failure that is quicker to show, from a little more climbing. A narrow one leaves no room to shrink."""
        claim, cost, best = find.claim, find.trial.cost(find.trial.runs), find.trial
        last_work = self.runner.work + min(_MOST_WORK_TO_SHARPEN, 4 * cost)
        for _ in range(_TURNS_TO_SHARPEN):
            if cost <= _QUICK_CONFIRMATION / 4 or self.runner.work > last_work:
                break
            self._local.climb(claim)
            for trial in self.best_trials.of(claim):
                work = self.confirmation.work_for(trial, claim) if trial.ratios[claim].low > 1 else math.inf
                if work < cost / 2 and work <= trial.cost(4 * trial.runs):
                    best, cost = trial, work
        return best

    def has_own_search(self, claim: str) -> bool:
        """A joint claim is watched in the searches for its parts, unless it is all that is asked."""
        return claim != TOGETHER or len(self.best_trials.claims) == 1

    def _plan(self, claims: list[str]) -> tuple[list[_Heuristic], list[Callable[[], None]]]:
        """The heuristics that suit these claims, and the steps with which some of them end each stage."""
        runner, best, heuristics = self.runner, self.best_trials, list[_Heuristic]()
        is_plain, is_stochastic = runner.cost_model.plain_python, runner.cost_model.is_stochastic
        shares = WORK_SHARES[is_plain, is_stochastic]

        def add(share: float, steps: Sequence[Callable[[], None]], wait: float = 0.0) -> None:
            heuristics.extend(_Heuristic(step, share / len(steps), wait * share / len(steps)) for step in steps)

        def suiting(suits: Callable[[Check], bool]) -> list[str]:
            return [claim for claim in claims if suits(self.first.check(claim))]

        add(shares.suspects, [self._follow_up])
        reach = _PLAIN_STOCHASTIC_REACH if is_plain and is_stochastic else _REACH
        add(shares.long_runs, [partial(self._local.try_long_horizon, reach)], _WAIT)
        for claim in claims:
            steps = (
                (self._local.explore, shares.random),
                (self._local.climb, shares.climbing),
                (self._local.deepen, shares.more_runs),
            )
            heuristics += [_Heuristic(partial(step, claim), share / len(claims), claim=claim) for step, share in steps]
            step = partial(self._local.try_extreme, claim, extremes(runner, claim))
            heuristics.append(_Heuristic(step, shares.extremes / len(claims), _WAIT / len(claims)))
        add(shares.joint_claim, [self._climb_joint_claim])
        add(shares.small_rates, [self._try_small_rate])
        growths = [GrowthSearch(runner, best, claim) for claim in suiting(GrowthSearch.suits)]
        add(shares.growth, [partial(self._follow_growth, each) for each in growths])
        regrets = suiting(LinearRegretSearch.suits)
        self.linear_regret = {claim: LinearRegretSearch(best, self.confirmation, claim) for claim in regrets}
        add(
            shares.steady_loss, [partial(self._seek_linear_regret, self.linear_regret[each]) for each in regrets], _WAIT
        )
        chances = [ConstantChanceSearch(runner, best, claim) for claim in suiting(ConstantChanceSearch.suits)]
        add(shares.constant_chance, [each.step for each in chances], _WAIT)
        compared = suiting(ExcessSearch.suits) if runner.query.tests_another_policy else []
        excesses = [ExcessSearch(runner, best, claim, self._seed) for claim in compared]
        add(shares.excess, [each.step for each in excesses])
        last_steps = [each.finish for each in growths] + [each.finish for each in chances]
        last_steps += [partial(try_a_smaller_delta, runner, best, claim) for claim in claims]
        last_steps += [partial(self._local.repeat_chance_failures, claim) for claim in claims]
        last_steps += [partial(self._tilt_every_run_claim, claim) for claim in claims]
        return heuristics, [partial(self._follow_excesses, excesses), *last_steps, self._small_rates.finish]

    def _search(self, stages: int) -> None:
        """Let the heuristics take turns, by the work done and not by the clock, so that load can only cut it short."""
        runner, claims = self.runner, [claim for claim in self.best_trials.claims if self.has_own_search(claim)]
        heuristics, last_steps = self._plan(claims)
        # A number of instances to try stands in for the effort.
        effort = runner.cost_model.effort
        for stage in range(1, stages + 1) if self.most_instances == math.inf else count(1):
            began, self._idle, runner.held_back_a_job = runner.seconds_left, 0, False
            runner.most_work = (stage + _OVERRUN) * effort
            self._work_until(stage * effort, heuristics)
            if self.find:
                return
            has_more = self._idle < _IDLE_TURNS_TO_END or runner.held_back_a_job
            tried_enough = runner.instances >= self.most_instances
            # The last steps wait for open suspects, and a false one must not cancel them.
            before = runner.work
            self._settle_suspects(effort * _EFFORTS_FOR_SUSPECTS)
            for_suspects = effort * _EFFORTS_FOR_SUSPECTS - (runner.work - before)
            if self.find and not tried_enough:
                return
            for finish in () if tried_enough else last_steps:
                finish()
            self.made_the_effort = self.most_instances == math.inf or tried_enough or not has_more
            self._settle_suspects(for_suspects)
            for search in () if tried_enough else self.linear_regret.values():
                runner.most_work = runner.work + effort * _EFFORTS_FOR_A_FORECAST
                self.find = self.find or search.settle(math.inf)
            for claim in filter(self.visibility.is_due, claims):
                self.find = self.find or self.visibility.run(claim)
            lacks_time = self.made_the_effort and runner.seconds_left < began - runner.seconds_left
            if self.find or tried_enough or lacks_time or not has_more:
                return

    def _work_until(self, work: float, heuristics: list[_Heuristic]) -> None:
        runner = self.runner
        while not self.find and self._idle < _IDLE_TURNS_TO_END and runner.instances < self.most_instances:
            if runner.work >= work:
                return
            if runner.seconds_left < 0:
                raise OutOfTime
            runs = runner.runs
            self._take_turn(heuristics)
            self._idle = 0 if runner.runs > runs else self._idle + 1

    def _follow_excesses(self, searches: list[ExcessSearch]) -> None:
        """A policy that is losing ground to the theorem's own gets more work."""
        with self.runner.further_work(_EFFORTS_FOR_A_FORECAST * self.runner.cost_model.effort):
            for search in searches:
                search.finish()

    def _suspects(self) -> list[tuple[str, Trial]]:
        return [(claim, trial) for claim in self.best_trials.claims for trial in self.best_trials.suspects(claim)]

    def _settle_suspects(self, work: float) -> None:
        """Give each suspect runs, the cheapest step first, until it is cleared or confirmed or this work is spent."""
        with self.runner.further_work(work):
            while not self.find:
                steps = [self._next_step(trial, claim) for claim, trial in self._suspects()]
                cost, step = min(steps, key=lambda each: each[0], default=(math.inf, None))
                if step is None or not self.runner.fits(cost):
                    return
                step()

    def _next_step(self, suspect: Trial, claim: str) -> tuple[float, Callable[[], None]]:
        """A test, once the runs so far foretell its cost well, and until then as many runs again; with its work."""
        test, doubling = self.confirmation.work_for(suspect, claim), suspect.cost(suspect.runs)
        if suspect.ratios[claim].low <= 1 or doubling < test / 10:
            return doubling, partial(self._local.extend, suspect, 2 * suspect.runs)
        return test, partial(self._confirm, suspect, claim)

    def _confirm(self, suspect: Trial, claim: str) -> None:
        if isinstance(confirmed := self.confirmation.confirm(suspect, claim), Refutation):
            self.find = confirmed
        else:
            self.best_trials.replace(suspect, confirmed, claim)

    def _take_turn(self, heuristics: list[_Heuristic]) -> None:
        """The heuristic that is furthest behind its share goes next. One with nothing to do saves up no turns."""
        before, queue = self.runner.work, sorted(heuristics, key=lambda heuristic: heuristic.work / heuristic.share)
        for place, heuristic in enumerate(queue):
            heuristic.step()
            if self.runner.work > before:
                for passed in queue[:place]:
                    passed.work = passed.share * heuristic.work / heuristic.share
                hopeless = (
                    heuristic.claim and not self._local.has_opened(heuristic.claim) and heuristic.work > _WORK_TO_OPEN
                )
                heuristic.work += (self.runner.work - before) * (10 if hopeless else 1)
                return

    def _growth(self) -> float:
        """A factor on the allowances. It grows while nothing gets run, in case only costly instances are left."""
        return 2.0 ** (self._idle // _PATIENT_TURNS)

    def _climb_joint_claim(self) -> None:
        if self.best_trials.of(TOGETHER):
            self._local.climb(TOGETHER)

    def _keep_if_best(self, trial: Trial) -> None:
        for claim in filter(self.best_trials.claims.__contains__, trial.ratios):
            check = trial.check(claim)
            if isinstance(check, JointCheck) and not (self.has_own_search(claim) or check.is_the_only_sign):
                continue
            self.best_trials.keep_if_best(trial, claim)
            if isinstance(check, EveryRunCheck):
                # One failed run is a counterexample, however it was come by.
                self.find = self.find or self.confirmation.refutation_by(trial, claim, self.confirmation.next_error)

    def _follow_up(self) -> None:
        """Take the suspect that is cheapest to confirm, and test it or give it more runs."""
        suspects = [(self.confirmation.work_for(trial, claim), claim, trial) for claim, trial in self._suspects()]
        affordable = max(_QUICK_CONFIRMATION, 2 * self.runner.work) * self.runner.job_scale
        testable = [each for each in suspects if each[0] <= affordable and self.runner.fits(each[0])]
        if not testable:
            # More runs may clear one that is too costly to confirm.
            cheapest = min((trial for _, _, trial in suspects), key=lambda trial: trial.cost(trial.runs), default=None)
            if cheapest and cheapest.cost(cheapest.runs) <= affordable / 40:
                self._local.extend(cheapest, 2 * cheapest.runs)
            return
        _, claim, trial = min(testable, key=lambda each: each[0] * (1 if each[2].ratios[each[1]].low > 1 else 4))
        self._next_step(trial, claim)[1]()

    def _tilt_every_run_claim(self, claim: str) -> None:
        self.find = self.find or self.visibility.tilt_every_run_claim(claim)

    def _try_small_rate(self) -> None:
        if self._small_rates.is_due or self._idle >= _PATIENT_TURNS:
            self._small_rates.step(self._growth())

    def _follow_growth(self, growth: GrowthSearch) -> None:
        allowance = max(_QUICK_CONFIRMATION, self.runner.work) * self.runner.job_scale
        growth.step(lambda work: self._local.affords(work, allowance))

    def _seek_linear_regret(self, search: LinearRegretSearch) -> None:
        search.look()
        self.find = search.settle(2 * self.runner.work * self.runner.job_scale)
