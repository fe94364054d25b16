"""Matching in rounds: each round's likely pairs are evidence in the next."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kgalign.answer import SIDES
from kgalign.arrays import Flags, Floats, Offsets
from kgalign.matching.adaptation import adapted
from kgalign.matching.assignment import assign
from kgalign.matching.correction import fit_correction
from kgalign.matching.network import logistic
from kgalign.matching.prevalence import Prevalence, expected_counterparts, revised, seed_share
from kgalign.matching.scorer import Scorer
from kgalign.matching.scoring import Outcome, dangling_if_unmatched, outcome, score_pairs
from kgalign.matching.strictness import caution
from kgalign.packed import pair_keys
from kgalign.signals.registry import AllEvidence
from kgalign.signals.signal import KNOWN, LIKELY, Advice, Constraint, Likely, Plan, Sample, Signal
from kgalign.task import Beliefs, Pairs, Reviewed
from kgalign.threads import in_parallel

WORTH_KEEPING = 0.003
"""Pairs above this stay candidates, whether or not they are proposed again."""
SETTLED = 0.98
"""Nodes matched above this look for no other candidates, except in a thorough round."""
ANCHOR_BELIEF = 0.85
SEED_CREDIT = np.float32(11)
"""What being given as a seed adds to a pair's log-odds, when the seed is checked."""
NO_CANDIDATES = Plan(keep=0, least=0)


@dataclass(frozen=True, eq=False)
class Setup:
    """All that stays the same from round to round."""

    seeds: Pairs
    signals: dict[str, Signal]
    scorer: Scorer
    """The shipped one."""
    prevalence: list[Prevalence]
    """The first guess, for each side."""
    anchors: Pairs
    """Pairs to start from beside the seeds."""
    rivals: Sample
    constraints: list[Constraint]
    reviewed: Reviewed | None

    def allowed(self, pairs: Pairs) -> Pairs:
        for constraint in self.constraints:
            pairs = pairs[constraint.allows(pairs)]
        return pairs


class Matching:
    """The state between rounds. Arrays of pairs are about `pairs`, which holds no seed node."""

    evidence: AllEvidence
    """The last round's."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.seeds = setup, setup.seeds
        self.restart()

    def restart(self) -> None:
        anchors = self.setup.allowed(self.setup.anchors)
        self.adopt(anchors, np.full(len(anchors), ANCHOR_BELIEF, np.float32))
        self.scorer, self.prevalence = self.setup.scorer, list(self.setup.prevalence)
        self.seed_belief = np.ones(len(self.seeds), np.float32)
        """How far each seed is trusted as evidence for its neighbours."""
        self.dangling: list[Floats] = []
        """(nodes,) for each side, the chance of no counterpart if no candidate is right."""
        self._fresh = True

    def adopt(self, pairs: Pairs, probability: Floats) -> None:
        """Go on from beliefs that were reached some other way."""
        self.pairs, self.probability = pairs, probability
        self.log_odds, self.support = np.zeros_like(probability), np.ones_like(probability)

    def resume(self, beliefs: Beliefs) -> None:
        """Take up finished beliefs, and give them evidence."""
        rows = beliefs.probability > LIKELY
        self.adopt(beliefs.pairs[rows], beliefs.probability[rows])
        for i, chance in enumerate((beliefs.source_dangling, beliefs.target_dangling)):
            counterparts = self._counterparts(i, self.outcome(i).found, chance)
            self.prevalence[i] = self.prevalence[i].counted(counterparts)
        # The evidence depends on the pairs' support, which can only be had from evidence.
        self.update_evidence(NO_CANDIDATES)
        self.support = score_pairs(self.scorer, self.evidence, self.pairs)[1]
        self.update_evidence(NO_CANDIDATES)

    def update_evidence(self, plan: Plan) -> list[Offsets]:
        """Renew the evidence and the job's model from the likely pairs, and give new candidates."""
        likely, keys = self.likely(plan.thorough), []
        # The last round's evidence goes first, so that the two are never in memory together.
        vars(self).pop("evidence", None)
        parts: dict[str, Any] = {}
        for name, signal in self.setup.signals.items():
            parts[name], proposed = signal.look(likely, plan)
            keys += proposed
        self.evidence, self._fresh = AllEvidence(**parts), False
        setup = self.setup
        self.scorer = adapted(self.scorer, self.evidence, setup.rivals, likely, setup.reviewed)
        return keys

    def play(self, plan: Plan, *advice: Advice) -> None:
        kept = self.pairs[np.flatnonzero(self.probability > WORTH_KEEPING)]
        keys = [kept.keys(), *(each.candidates for each in advice), *self.update_evidence(plan)]
        pairs = Pairs.of_keys(keys)
        del keys
        if plan.settling and self.evidence.literals:
            self.scorer = replace(self.scorer, caution=caution(self.prevalence))
        if plan.thorough and self.setup.reviewed:
            pairs = self._learn_from_review(pairs, self.setup.reviewed)
        self.pairs = self.setup.allowed(pairs)
        self.log_odds, self.support = score_pairs(self.scorer, self.evidence, self.pairs)
        for each in advice:
            self.log_odds += each.log_odds(self.pairs)
        sizes = (len(side.band) for side in self.prevalence)
        self.probability = assign(self.pairs, self.log_odds + np.float32(plan.optimism), *sizes)

    def _learn_from_review(self, pairs: Pairs, reviewed: Reviewed) -> Pairs:
        """Correct the scorer, and give the pairs without those that only rival an accepted one."""
        decided = [pair_keys(*rows.T) for rows in (reviewed.accepted, reviewed.rejected)]
        source, target = (side.is_seed for side in self.prevalence)
        correction = fit_correction(
            self.scorer,
            self.evidence,
            Pairs.of_keys([pairs.keys(), *decided]),
            reviewed,
            [len(source), len(target)],
        )
        self.scorer = replace(self.scorer, correction=correction)
        return pairs[~source[pairs.source] & ~target[pairs.target]]

    def outcome(self, i: int) -> Outcome:
        nodes = len(self.prevalence[i].band)
        return outcome(SIDES[i], nodes, self.pairs, self.log_odds, self.probability)

    def take_stock(self) -> None:
        """Judge who dangles after the last round, and from that how much has a counterpart."""
        seed_log_odds = score_pairs(self.scorer, self.evidence, self.seeds)[0]
        self.seed_belief = logistic(seed_log_odds + SEED_CREDIT)
        matched = np.flatnonzero(self.probability > 0.5)
        source, target = self.prevalence
        sample = seed_share(
            seed_log_odds,
            source.degree[self.seeds.source] + target.degree[self.seeds.target],
            self.log_odds[matched],
            source.degree[self.pairs.source[matched]] + target.degree[self.pairs.target[matched]],
        )

        def judge(i: int) -> tuple[Floats, Prevalence]:
            result = self.outcome(i)
            chance = dangling_if_unmatched(self.scorer, self.evidence, result)
            counterparts = self._counterparts(i, result.found, chance)
            return chance, revised(self.prevalence[i], counterparts, sample)

        self.dangling, self.prevalence = map(list, zip(*in_parallel(judge, (0, 1)), strict=True))

    def _counterparts(self, i: int, found: Floats, dangling_if_unmatched: Floats) -> Floats:
        """(bands,) one side's open nodes that have a counterpart.

        Names and values find most counterparts, so there only the found ones count. To add those
        that are merely hoped for would make look-alikes match, and those would raise the hope.
        """
        side = self.prevalence[i]
        if "literals" in self.setup.signals:
            return side.count(found * side.is_open)
        return expected_counterparts(side, dangling_if_unmatched * (1 - found))

    def _available(self, thorough: bool) -> tuple[Flags, Flags]:
        source, target = (side.is_open.copy() for side in self.prevalence)
        if not thorough:
            settled = np.flatnonzero(self.probability > SETTLED)
            source[self.pairs.source[settled]] = target[self.pairs.target[settled]] = False
        elif reviewed := self.setup.reviewed:
            # The scorer learns from an accepted pair how it fares against its rivals.
            source[reviewed.accepted[:, 0]] = target[reviewed.accepted[:, 1]] = True
        return source, target

    def likely(self, thorough: bool = False) -> Likely:
        rows = np.flatnonzero(self.probability > LIKELY)
        known = np.full(len(self.seeds), KNOWN, np.float32)
        return Likely(
            np.concatenate([self.seeds.source, self.pairs.source[rows]]),
            np.concatenate([self.seeds.target, self.pairs.target[rows]]),
            np.concatenate([self.seed_belief, self.probability[rows]]),
            np.concatenate([known, self.support[rows].clip(max=KNOWN / 2)]),
            len(self.seeds),
            (self.prevalence[0].log_odds(), self.prevalence[1].log_odds()),
            self._available(thorough),
            fresh=self._fresh,
        )
