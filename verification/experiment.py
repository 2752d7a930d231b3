"""An experiment: a theorem's claims, an instance and a policy, with the runs made so far."""

import math
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

from ..algorithms.engine.engine import Batch, Engine
from ..algorithms.engine.job import Job
from ..algorithms.engine.stopping import RECOMMENDATION
from ..algorithms.players import build_player, read_params, reading_under
from ..algorithms.policies import BUILT_IN
from ..algorithms.policies.exposures import EXPOSURES
from ..algorithms.policies.own import PlainPolicy
from ..algorithms.policies.own_compiled import CheckedPolicy
from ..algorithms.tuning import is_subject_of
from ..bounds import references
from ..bounds.catalogue import CATALOGUE
from ..bounds.errors import AssumptionError, InputError
from ..bounds.expressions import names_behind
from ..bounds.instance.instance import Instance
from ..bounds.instantiation import InstantiatedTheorem
from ..bounds.labels import variant_of
from ..bounds.model import Claim, Quantity, Theorem, expression
from ..bounds.revision import with_base_regret, with_bound
from ..bounds.scalars import read_seed
from ..bounds.statement import claim_text, formula_text, limit_text, sense_text
from ..bounds.symbols import R, t
from ..bounds.vacuity import ceiling, informative_horizon, is_vacuous, notes_on_curves
from ..bounds.verdict import Verdict
from .audits.base import Audit
from .audits.base_regret import BaseRegretAudit, rests_on_the_base
from .audits.copies import CopiesAudit
from .audits.noise import REFUTING_ERROR, NoiseAudit, has_own_noise
from .audits.support import SupportAudit
from .checks.base import Check, Finding
from .checks.hard_family import HardFamilyCheck
from .checks.rates import JointCheck, RateCheck
from .checks.registry import check_for, claims_to_test
from .instances import instance_from
from .metrics.identification import Recommendation
from .metrics.metrics import monitors_of


class Experiment:
    """What `verify` tests, from those of its keywords that say so. Making one checks them all, and runs nothing."""

    def __init__(
        self,
        theorem: str | Theorem,
        *,
        variant: str | None = None,
        claim: str | Sequence[str] | None = None,
        bound: Any = None,
        policy: Any = None,
        params: Any = None,
        base: Any = None,
        base_regret: Any = None,
        seed: int = 0,
        **instance: Any,
    ) -> None:
        stated = references.theorem(theorem, variant)
        self.seed, self.params, self.runs = read_seed(seed), read_params(params), 0
        self._asked = {"theorem": theorem, "bound": bound, "policy": policy, "base": base, "base-regret": base_regret}
        self._others = {"variant": variant, "claim": claim, "params": params, "seed": seed, **instance}
        self.theorem = stated if base_regret is None else with_base_regret(stated, base_regret)
        self.instance = instance_from(instance, reading_under(stated, policy))
        self.applied = InstantiatedTheorem(self.theorem, self.instance, self.params)
        self.applied.check_assumptions()
        claims = claims_to_test(self.theorem, claim, bound)
        self._claims_named = bool(claim) or bound is not None

        if policy is not None and stated.game.only_policy:
            raise InputError(f"--policy is given, but in the {stated.game} game there is nothing to choose; drop it.")
        self._policy = stated.policy_played if policy is None else policy
        on_family = any(each.quantity.on_hard_family for each in claims)
        self.instances = self.applied.hard_family() if on_family else [self.instance]
        if len(self.instances) > 1 and len(claims) > 1:
            raise InputError("A lower bound runs on its own family of instances; test it by itself, with --claim.")
        self.player = build_player(
            self._policy,
            self.instances[0],
            variant=stated.variant,
            params=self.params,
            base=base,
            under_test=self.applied,
        )
        if stated.game.only_policy:
            self.player = replace(self.player, name="none")
        self.checks: list[Check] = []
        self.remarks: list[str] = []
        self.not_checked: dict[str, str] = {}
        for each in claims:
            if check := self._joint_check(each) if each.joins else self._check_if_possible(each):
                self.checks.append(check)
        if not self.checks:
            name, reason = next(iter(self.not_checked.items()))
            raise InputError(f"The claim {name!r} cannot be checked: {reason}.")
        monitors = [monitors_of(metric for check in self.checks for metric in check.metrics)]
        if len(self.instances) > 1:
            monitors = [monitors_of([metric]) for metric in self.checks[0].metrics]
        if RECOMMENDATION in self.player.policy.exposes and any(each.quantity.stops_runs for each in stated.claims):
            # Its first answer then stops a run too, whichever of the theorem's claims are tested.
            monitors = [list(dict.fromkeys([*each, Recommendation()])) for each in monitors]
        elif RECOMMENDATION in self.player.policy.exposes:
            self.remarks.append("A run in which the policy recommends an arm stops, and plays that arm to the horizon.")
        is_own = has_own_noise(self.instance)
        support_audit = SupportAudit(stated, self.instance) if is_own and stated.reward_class.support else None
        self.noise_audit = NoiseAudit(self.instance, self.seed, stated.name, support_audit) if is_own else None
        audits_base = base_regret is not None and self.player.base is not None
        audits_base &= any(map(rests_on_the_base, self.checks))
        self._base_audit = BaseRegretAudit(self.applied) if audits_base else None
        self.audits: list[Audit] = [
            audit for audit in (support_audit, self.noise_audit, self._base_audit, self._copies_audit()) if audit
        ]
        monitors[0] += [audit.monitor for audit in self.audits]
        if self.noise_audit:
            for check in self.checks:
                check.refuting_error, check.also_audited = REFUTING_ERROR, self.noise_audit.runs_in_probe
        self.jobs = [
            Job(each, self.player.policy, own, self.seed) for each, own in zip(self.instances, monitors, strict=True)
        ]

    @property
    def claims(self) -> list[Claim]:
        """Those that are tested."""
        return [check.claim for check in self.checks]

    def is_audited(self, check: Check) -> bool:
        """Whether its refutation waits for an audit of the very runs that show it."""
        return bool(self.noise_audit or (self._base_audit and rests_on_the_base(check)))

    def _copies_audit(self) -> CopiesAudit | None:
        if not isinstance(self.player.policy, PlainPolicy | CheckedPolicy) or len(self.instances) > 1:
            return None
        usual = BUILT_IN.get(str(self.theorem.policy_played))
        is_declared = self.player.is_said_to_be_deterministic
        return CopiesAudit(should_draw=usual is not None and not usual.deterministic and not is_declared)

    def _check_if_possible(self, claim: Claim) -> Check | None:
        check = self._check_for(claim)
        if reason := self._reason_not_to_check(check):
            self.not_checked[claim.name] = reason
            return None
        return check

    def _joint_check(self, claim: Claim) -> Check | None:
        """It joins the claims that can be checked. Unless it is asked for by name, it must add something to them."""
        tested = {check.claim.name: check for check in self.checks}
        parts = (tested.get(part.name) or self._check_if_possible(part) for part in claim.joins)
        members = [check for check in parts if isinstance(check, RateCheck)]
        return JointCheck(claim, members) if len(members) >= (1 if self._claims_named else 2) else None

    def _check_for(self, claim: Claim) -> Check:
        check = check_for(claim, self.applied)
        if isinstance(check, HardFamilyCheck):
            check.upper_bounds = [self._upper_bound_on(instance) for instance in self.instances]
        return check

    def _upper_bound_on(self, instance: Instance) -> float | None:
        """The least bound on the pseudo-regret that the policy's own theorem gives."""
        if not (isinstance(self._policy, str) and self._policy in CATALOGUE) or self.params:
            return None
        own = InstantiatedTheorem(references.theorem(self._policy, self.player.variant), instance)
        try:
            own.check_assumptions()
        except AssumptionError:
            return None
        claims = [claim for claim in own.theorem.claims if claim.quantity is Quantity.PSEUDO_REGRET]
        return min((own.value(claim.bound) for claim in claims), default=None)

    def _reason_not_to_check(self, check: Check) -> str | None:
        wanted = {name for monitor in monitors_of(check.metrics) for name in monitor.wants} & EXPOSURES.keys()
        if missing := wanted.difference(self.player.policy.exposes):
            return f"the policy does not expose its {EXPOSURES[min(missing)].wording}"
        return check.claim.quantity.why_not_measurable(self.applied) or self._reason_in_the_base(check)

    def _reason_in_the_base(self, check: Check) -> str | None:
        """The theorem's R(t) is that of its default base, at that base's own tuning."""
        base = self.theorem.base
        if not base or not self.player.base or self._asked["base-regret"] is not None or check.claim.bound is None:
            return None
        if self.player.base == base.default and not self.params:
            return None
        if not base.is_any:
            raise AssumptionError(
                f"{self.theorem.name} covers only the base {base.default} at its own tuning; use the theorem "
                "safe-play, with --base-regret."
            )
        return (
            "it rests on the base's own regret bound, which --base-regret gives" if rests_on_the_base(check) else None
        )

    def revised(self, **changes: Any) -> "Experiment":
        """One with no runs yet, and with these keywords changed."""
        asked = {name.replace("-", "_"): value for name, value in self._asked.items()}
        return Experiment(**{**asked, **self._others, **changes})

    def judged_against(self, bound: Any, runs: Iterable[Sequence[Batch]]) -> "Experiment":
        """Its one claim with another number for a bound, on runs that it has made."""
        other = copy(self)
        vars(other).pop("vacuous", None)
        other._asked = {**self._asked, "bound": bound}
        (before,) = self.checks
        check = self._check_for(with_bound(self.theorem, before.claim, bound))
        check.refuting_error, check.also_audited = before.refuting_error, before.also_audited
        for batches in runs:
            check.observe(batches)
        other.checks, other.runs = [check], check.runs
        return other

    def run_until(
        self,
        end: int,
        engine: Engine,
        deadline: float = math.inf,
        keep: Callable[[Sequence[Batch]], None] = lambda batches: None,
    ) -> None:
        """Make the runs up to number `end`. Past the deadline it raises OutOfTime, and keeps what is whole."""

        def observe(batches: Sequence[Batch]) -> None:
            self._observe(batches)
            keep(batches)

        engine.sample(self.jobs, self.runs, end, observe, deadline)

    def _observe(self, batches: Sequence[Batch]) -> None:
        for audit in self.audits:
            audit.observe(batches[0])
        for check in self.checks:
            check.observe(batches)
        self.runs += batches[0].runs

    @property
    def uses_delta(self) -> bool:
        """Whether the policy, or what is tested of the theorem, depends on delta."""
        return self.player.uses_delta or self.theorem.rests_on("delta", self.claims)

    @property
    def notes(self) -> list[str]:
        """What a reader must know to take the verdict rightly."""
        notes = [*self.instance.notes, *self.remarks]
        if isinstance(self._policy, str) and self._policy == self.theorem.name and self._asked["base"] is None:
            notes += self.applied.notes_on_idle_options(self.claims)
        notes += self.notes_on_tuning()
        notes += notes_on_curves(self.applied, self.claims)
        if len(self.instances) > 1 and len(set(self.instance.options["means"])) > 1:
            also = " and arm 0's mean" if self.theorem.hard_family.keeps_default_mean else ""
            notes.append(f"The hard family takes only the number of arms{also} from these means.")
        if self._asked["bound"] is not None:
            claim = self.checks[0].claim
            notes.append(f"The bound is yours, in place of the theorem's: {formula_text(claim.bound)}.")
        return notes

    @property
    def on_trust(self) -> list[str]:
        """The hypotheses about a user's code that the runs so far leave unchecked."""
        sentences = [sentence for audit in self.audits for sentence in audit.on_trust]
        if self._asked["base-regret"] is not None and not self._base_audit:
            regret = formula_text(self.theorem.definitions[R(t)])
            sentences.append(f"The theorem holds only if the base's regret is at most your R(t) = {regret}.")
        if not isinstance(getattr(self.instance.rewards, "adversary", ""), str):
            sentences.append("Every reward of your adversary was in [0, 1]. That it always is, is taken on trust.")
        return sentences + self._on_unread_tuning + self.jobs[0].user_code.on_trust

    @cached_property
    def _on_unread_tuning(self) -> list[str]:
        """Of the values that the user wrote down: in `params`, or as the tuning of a theorem of their own."""
        theorem, tuned = self.theorem, {symbol.name for symbol in self.theorem.tuning}
        is_own = not references.is_from_catalogue(theorem) and not self.replaces_own_policy
        if not (names := self.params.keys() | (tuned if is_own else ())):
            return []
        use = self.player.use_of(names | tuned, self.instances[0])
        # One that leads to another tuning is played through that.
        names -= names_behind(
            [body for head, body in theorem.tuning.items() if head.name in use.asked], theorem.equations
        )
        return replace(use, unread=use.unread & names, doubtful=use.doubtful & names).on_trust

    def notes_on_tuning(self) -> list[str]:
        if self._asked["base-regret"] is not None or references.is_from_catalogue(self.theorem):
            return []
        name, tuned = self.theorem.name, {symbol.name for symbol in self.theorem.tuning}
        notes = [
            f"--param {each} goes only to the policy: {name} does not tune it, so no bound moves with it."
            for each in self.params
            if each not in tuned
        ]
        if tuned and self._policy in list(BUILT_IN) and not is_subject_of(self.theorem, self._policy):
            notes.append(f"{self._policy} plays at its own tuning, and not at that of {name}.")
        return notes

    @property
    def has_another_policy(self) -> bool:
        """Whether the policy under test is not the one that a shipped proof is about. A lower bound is about any."""
        theorem, name = self.theorem, self.player.name.partition(" around ")[0]
        can_differ = theorem.name in CATALOGUE and len(self.instances) == 1 and not theorem.game.only_policy
        is_own = name == theorem.name and references.is_from_catalogue(theorem)
        return can_differ and name != theorem.policy_played and not is_own

    @property
    def replaces_own_policy(self) -> bool:
        """Whether a user's theorem states its policy, and another is under test."""
        is_stated = self.theorem.policy is not None or self.theorem.index is not None
        return is_stated and self._policy != self.theorem.policy_played

    @cached_property
    def vacuous(self) -> set[str]:
        vacuous = cache(partial(is_vacuous, self.applied))
        return {check.claim.name for check in self.checks if all(map(vacuous, check.claim.parts))}

    def informative_from(self, check: Check) -> int | None:
        """The horizon from which a vacuous claim says something."""
        return min(filter(None, (informative_horizon(self.applied, each) for each in check.claim.parts)), default=None)

    def finding(self, check: Check, error: float) -> Finding:
        """What one look shows. It is wrong with probability at most `error`."""
        finding = check.finding(error)
        if check.claim.name in self.vacuous and finding.verdict != Verdict.REFUTED:
            return replace(finding, verdict=Verdict.VACUOUS)
        for audit in self.audits if finding.runs else ():
            if doubt := audit.doubt(check, finding, error):
                return replace(finding, verdict=Verdict.INCONCLUSIVE, doubt=doubt)
        return finding

    def explained(self, check: Check, finding: Finding, error: float) -> Finding:
        """The finding with its statement, and with what would change an open verdict."""
        claim = check.claim
        limit = limit_text(claim, self.applied.bound(claim), check.bound)
        # Where only an audit withholds the verdict, the check's own forecast says nothing.
        is_open = finding.verdict == Verdict.INCONCLUSIVE and finding.sampling == "plain"
        is_open &= not finding.doubt or check.decide(error, check.runs) == Verdict.INCONCLUSIVE
        return replace(
            finding,
            statement=f"{sense_text(claim)}, {claim_text(self.theorem, claim, limit)}",
            largest_possible=ceiling(self.applied, claim),
            runs_needed=check.runs_needed(error) if is_open else None,
            informative_from=self.informative_from(check) if finding.verdict == Verdict.VACUOUS else None,
        )

    def arguments(self, only_claim: str | None = None) -> list[str] | None:
        """The arguments after `regretproof` that test the same, unless part of it exists only in Python."""
        words = {}
        for name, value in self._asked.items():
            if value is not None:
                is_formula = name in ("bound", "base-regret") and not isinstance(value, str)
                words[name] = formula_text(expression(value)) if is_formula else references.reference_to(value)
        theorem = words.pop("theorem")
        claims = [("claim", check.claim.name) for check in self.checks] if self._claims_named else []
        claims = [("claim", only_claim)] if only_claim else claims
        variant = variant_of(self.theorem)
        options = [*[("variant", variant)] * bool(variant), *claims, *words.items()]
        return self.instance.command("verify", theorem, options, self.params, self.seed)
