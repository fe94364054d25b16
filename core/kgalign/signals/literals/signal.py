"""The literal signal: candidates from names and descriptions, and fields learned from matches."""

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Doubles, Flags, Floats, Indices, Offsets
from kgalign.signals.literals.comparison import Compared
from kgalign.signals.literals.corpus import Corpus
from kgalign.signals.literals.evidence import LiteralEvidence
from kgalign.signals.literals.field_weights import chance_agreement, weigh_fields
from kgalign.signals.literals.fields import no_weights
from kgalign.signals.literals.likeness import usual_likeness
from kgalign.signals.literals.lookalikes import Lookalikes, Nodes, lookalikes
from kgalign.signals.literals.pairing import PathIndex, pair_columns
from kgalign.signals.signal import Likely, Plan, Sample
from kgalign.task import Pairs

LARGEST = 4.3
"""The scorer was fitted on graphs of up to ten to this power nodes, and is told of no more."""
MOST_MATCHES = 2048
"""The most matches that the weights of fields and the usual likeness are learned from."""
HARDEST = 1500
"""The n-th likest pair is in the sample of rivals with a chance of this over n."""
GROWTH = 1.5
"""The columns are paired again when the matches have grown or shrunk by this factor."""


class Literals:
    def __init__(
        self,
        corpus: Corpus,
        nodes: Nodes,
        meanings: tuple[NDArray[np.int8], list[Offsets]],
        fields: tuple[Offsets, Offsets],
    ) -> None:
        """`meanings` holds vectors and their nearest pairs. `fields` is for `pair_columns`."""
        self._corpus, self._shift, self._told = corpus, np.int32(nodes.shift), fields
        self._indexes = [PathIndex.of(corpus.source), PathIndex.of(corpus.target)]
        names = lookalikes(corpus.names, *meanings, nodes)
        texts = lookalikes(
            corpus.descriptions, np.zeros((len(nodes.is_open), 0), np.int8), [], nodes
        )
        self._views = names.view, texts.view
        is_open = np.split(nodes.is_open, [nodes.shift])
        self.candidates = Pairs.of_keys(
            [p.keys() for p in (corpus.twins, names.pairs, texts.pairs)]
        )
        self.anchors = _first_come([texts.outstanding, names.outstanding, corpus.twins], is_open)
        """One-to-one pairs that the literals alone make likely: where matching starts."""
        self.rivals = _sample([names, texts])
        # Unrelated graphs have lookalikes too, but few that are all but equal.
        smaller = min(is_open, key=np.count_nonzero) is is_open[1]
        rows = np.flatnonzero(is_open[smaller]) + smaller * nodes.shift
        shares = [
            (view.best[rows] > level).sum() / max(len(rows), 1)
            for view in self._views
            for level in (0.6, 0.95)
        ]
        sizes = np.minimum(np.log10([flags.sum() + 1 for flags in is_open]), LARGEST)
        self._overall = np.array([*shares, len(self.anchors) / (len(rows) + 1), *sizes])
        self._paired: tuple[int, Compared, tuple[Doubles, Doubles]] | None = None

    def look(self, likely: Likely, plan: Plan) -> tuple[LiteralEvidence, list[Offsets]]:
        sure = np.flatnonzero(likely.belief > 0.5)
        sample = np.random.default_rng(0).permutation(sure)[:MOST_MATCHES]
        xs, ys, belief = likely.source[sample], likely.target[sample], likely.belief[sample]
        compared = self._compared(xs, ys, belief**2)
        usual = [usual_likeness(view, xs, ys + self._shift) for view in self._views]
        weights = compared.weights
        typical = (weights.typical * weights.compared).sum() / max(
            weights.compared.max(initial=0), 1
        )
        nodes = len(likely.prevalence[0]), len(likely.prevalence[1])
        matched = likely.belief.sum() / (np.array(nodes) + 1)
        context = [*usual[0][1], *usual[1][1], typical, *self._overall, *matched]
        evidence = LiteralEvidence(
            *self._views,
            np.stack([below for below, _ in usual]),
            compared,
            np.concatenate(likely.prevalence),
            np.array(context, np.float32),
        )
        # In between, the lookalikes that have any chance stay candidates by themselves.
        if not (likely.fresh or plan.thorough):
            return evidence, []
        source, target = self.candidates.source, self.candidates.target
        rows = likely.available[0][source] & likely.available[1][target]
        return evidence, [self.candidates[rows].keys()]

    def _compared(self, xs: Indices, ys: Indices, belief: Floats) -> Compared:
        """Pair the columns, if the matches have changed enough, and weigh the fields anew."""
        corpus = self._corpus
        if not (self._paired and 1 / GROWTH < (len(xs) + 1) / (self._paired[0] + 1) < GROWTH):
            fields = pair_columns(corpus, self._indexes, (xs, ys), *self._told)
            given = corpus.source, corpus.target, corpus.values, corpus.totals
            compared = Compared(*given, fields, no_weights(fields))
            self._paired = len(xs), compared, chance_agreement(compared, self._indexes)
        _, compared, chance = self._paired
        return compared._replace(weights=weigh_fields(compared, chance, xs, ys, belief))


def _sample(found: list[Lookalikes]) -> Sample:
    """Draw lookalikes, the likest most often, since those show what tells a match from a rival."""
    keys = np.concatenate([each.pairs.keys() for each in found])
    rank = np.concatenate([np.argsort(np.argsort(-e.likeness, kind="stable")) for e in found])
    order = np.lexsort((rank, keys))
    order = order[np.diff(keys[order], prepend=-1) > 0]
    weight = np.maximum(rank[order] / HARDEST, 1).astype(np.float32)
    drawn = np.random.default_rng(0).random(len(order)) * weight < 1
    return Sample(Pairs.of_keys([keys[order[drawn]]]), weight[drawn])


def _first_come(lists: list[Pairs], is_open: list[Flags]) -> Pairs:
    """One-to-one lists made one: a node keeps the partner from the first list that has it."""
    source_free, target_free, keys = is_open[0].copy(), is_open[1].copy(), []
    for pairs in lists:
        rows = source_free[pairs.source] & target_free[pairs.target]
        source_free[pairs.source[rows]] = target_free[pairs.target[rows]] = False
        keys.append(pairs[rows].keys())
    return Pairs.of_keys(keys)
