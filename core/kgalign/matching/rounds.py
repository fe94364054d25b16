"""Matching in rounds: each round's likely pairs are evidence in the next."""

from typing import Any

import numpy as np

from kgalign.answer import SIDES
from kgalign.arrays import Flags, Floats, Offsets
from kgalign.matching.assignment import assign
from kgalign.matching.network import logistic
from kgalign.matching.prevalence import Prevalence, revised, seed_share
from kgalign.matching.scorer import Outcome, Scorer, dangling_if_unmatched, outcome, score_pairs
from kgalign.signals.registry import AllEvidence
from kgalign.signals.signal import KNOWN, Advice, Evidence, Likely, Plan, Signal
from kgalign.task import Pairs, Reviewed
from kgalign.threads import in_parallel

LIKELY = 0.05
"""Pairs above this probability are evidence for their neighbours."""
WORTH_KEEPING = 0.003
"""Pairs above this stay candidates, whether or not they are proposed again."""
SETTLED = 0.98
"""Nodes matched above this look for no other candidates, except in a thorough round."""
ANCHOR_BELIEF = 0.85
SEED_CREDIT = np.float32(11)
"""What being given as a seed adds to a pair's log-odds, when the seed is checked."""


class Matching:
    """The state between rounds. Arrays of pairs are about `pairs`, which holds no seed node."""

    def __init__(
        self,
        seeds: Pairs,
        anchors: Pairs,
        signals: dict[str, Signal],
        prevalence: list[Prevalence],
        reviewed: Reviewed | None = None,
    ) -> None:
        self.seeds, self.signals = seeds, signals
        self._anchors, self._first_guess, self._reviewed = anchors, prevalence, reviewed
        self.restart()

    def restart(self) -> None:
        self.adopt(self._anchors, np.full(len(self._anchors), ANCHOR_BELIEF, np.float32))
        self.prevalence = list(self._first_guess)
        self.seed_belief = np.ones(len(self.seeds), np.float32)
        """How far each seed is trusted as evidence for its neighbours."""
        self.evidence: dict[str, Evidence] = {}
        self.dangling: list[Floats] = []
        """(nodes,) for each side, the chance of no counterpart if no candidate is right."""

    def adopt(self, pairs: Pairs, probability: Floats) -> None:
        """Go on from beliefs that were reached some other way."""
        self.pairs, self.probability = pairs, probability
        self.log_odds, self.support = np.zeros_like(probability), np.ones_like(probability)

    def _look(self, plan: Plan, *more: Offsets) -> Pairs:
        """Renew the evidence, and give the next candidates."""
        likely = self.likely(plan.thorough)
        kept = self.pairs[np.flatnonzero(self.probability > WORTH_KEEPING)]
        keys, self.evidence = [kept.keys(), *more], {}
        for name, signal in self.signals.items():
            self.evidence[name], proposed = signal.look(likely, plan)
            keys += proposed
        pairs = Pairs.of_keys(keys)
        return pairs[self._reviewed.allows(pairs)] if self._reviewed else pairs

    def play(self, scorer: Scorer, plan: Plan, *advice: Advice) -> None:
        self.pairs = self._look(plan, *(each.candidates for each in advice))
        self.log_odds, self.support = score_pairs(scorer, self.evidence, self.pairs)
        for each in advice:
            self.log_odds += each.log_odds(self.pairs)
        sizes = (len(side.band) for side in self.prevalence)
        self.probability = assign(self.pairs, self.log_odds + np.float32(plan.optimism), *sizes)

    def all_evidence(self) -> AllEvidence:
        """The last round's, with each signal's own type."""
        parts: dict[str, Any] = self.evidence
        return AllEvidence(**parts)

    def outcome(self, i: int) -> Outcome:
        nodes = len(self.prevalence[i].band)
        return outcome(SIDES[i], nodes, self.pairs, self.log_odds, self.probability)

    def take_stock(self, scorer: Scorer) -> None:
        """Judge who dangles after the last round, and from that how much has a counterpart."""
        seed_log_odds = score_pairs(scorer, self.evidence, self.seeds)[0]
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
            chance = dangling_if_unmatched(scorer, [*self.evidence.values()], result)
            return chance, revised(self.prevalence[i], chance * (1 - result.found), sample)

        self.dangling, self.prevalence = map(list, zip(*in_parallel(judge, (0, 1)), strict=True))

    def _available(self, thorough: bool) -> tuple[Flags, Flags]:
        source, target = (side.is_open.copy() for side in self.prevalence)
        if not thorough:
            settled = np.flatnonzero(self.probability > SETTLED)
            source[self.pairs.source[settled]] = target[self.pairs.target[settled]] = False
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
            fresh=not self.evidence,
        )
