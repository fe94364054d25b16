"""The literal signal: candidates and features from names, descriptions and fields."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.answer import Side
from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.signals.literals.corpus import Corpus
from kgalign.signals.literals.fields import (
    FIELD_FEATURES,
    Compared,
    Fields,
    compare_fields,
    learn_fields,
)
from kgalign.signals.literals.grams import Vectors
from kgalign.signals.literals.likeness import (
    LEVELS,
    LIKENESS_FEATURES,
    Likeness,
    compare_texts,
    usual_likeness,
)
from kgalign.signals.literals.lookalikes import Nodes, lookalikes
from kgalign.signals.literals.overlap import nothing_noted
from kgalign.signals.literals.records import Records
from kgalign.signals.signal import Likely, Plan, Writer
from kgalign.task import Pairs

VIEWS = ("name", "description")
FEATURES = (
    *(f"{view}_{feature}" for view in VIEWS for feature in LIKENESS_FEATURES),
    *FIELD_FEATURES,
    *(f"usual_{view}_{figure}" for view in VIEWS for figure in ("low", "middle")),
    "usual_fields_for",
    *(f"{view}s_{degree}" for view in VIEWS for degree in ("alike", "equal")),
    "anchored",
    "log_nodes",
)
KINDS = {
    "names": tuple(f"name_{name}" for name in LIKENESS_FEATURES),
    "values": (*(f"description_{name}" for name in LIKENESS_FEATURES), *FIELD_FEATURES),
}
LARGEST = 4.3
"""The scorer was fitted on graphs of up to ten to this power nodes, and is told of no more."""
SAMPLE = 4000
"""Matches that the weights of fields and the usual likeness are learned from."""


class LiteralEvidence(NamedTuple):
    name: Likeness
    description: Likeness
    usual: Floats
    """(VIEWS, LEVELS + 1) the share of matches that are less alike than each level."""
    source: Records
    target: Records
    values: Vectors
    fields: Fields
    context: Floats

    def names(self) -> tuple[str, ...]:
        return FEATURES

    def kinds(self) -> dict[str, tuple[str, ...]]:
        return KINDS

    def writer(self) -> Writer:
        shift, width = len(self.source.start) - 1, len(LIKENESS_FEATURES)

        def write(sources: Indices, targets: Indices, features: Floats) -> None:
            for i, view in enumerate((self.name, self.description)):
                columns = features[:, i * width : (i + 1) * width]
                compare_texts(
                    view, self.usual[i], sources, targets, shift, nothing_noted(), columns
                )
            self.weigh_fields(sources, targets, features[:, 2 * width : -len(self.context)])
            features[:, -len(self.context) :] = self.context

        return write

    def weigh_fields(self, sources: Indices, targets: Indices, features: Floats) -> Floats:
        """Write FIELD_FEATURES, and give each field's weight if there is one pair."""
        weights = np.zeros(len(self.fields.source), np.float32)
        given = Compared(self.source, self.target, self.values, self.fields)
        best = np.empty((len(sources), 2), np.float32)
        compare_fields(given, sources, targets, nothing_noted(), best, weights, features)
        return weights

    def node_features(self, side: Side, nodes: slice) -> list[Floats]:
        shift = (side == "target") * (len(self.source.start) - 1)
        rows = slice(nodes.start + shift, nodes.stop + shift)
        start = (self.source if side == "source" else self.target).start
        columns = [np.diff(start[nodes.start : nodes.stop + 1])]
        for view, usual in zip((self.name, self.description), self.usual, strict=True):
            best = view.best[rows]
            has = np.diff(view.vectors.start[rows.start : rows.stop + 1]) > 0
            level = np.minimum(best * LEVELS, LEVELS).astype(np.int32)
            columns += [has, best, view.namesakes[rows], usual[level]]
        return [np.stack(columns, axis=1, dtype=np.float32), self.context]


class Literals:
    def __init__(
        self, corpus: Corpus, nodes: Nodes, meanings: NDArray[np.int8], near: list[Offsets]
    ) -> None:
        """`meanings` has a row, perhaps empty, for each node; `near` holds its closest pairs."""
        self.corpus, self._shift = corpus, nodes.shift
        names = lookalikes(corpus.names, meanings, near, nodes)
        texts = lookalikes(corpus.descriptions, np.zeros((len(meanings), 0), np.int8), [], nodes)
        self._views = names.view, texts.view
        is_open = np.split(nodes.is_open, [nodes.shift])
        twins = corpus.twins[is_open[0][corpus.twins.source] & is_open[1][corpus.twins.target]]
        lists = twins, names.pairs, texts.pairs
        self.candidates = Pairs.of_keys([pairs.keys() for pairs in lists])
        self.anchors = _first_come([texts.outstanding, names.outstanding, twins], is_open)
        """One-to-one pairs that the literals alone make likely: where matching starts."""
        # Unrelated graphs have lookalikes too, but few that are all but equal.
        share = [
            np.mean(view.best[nodes.is_open] > level) if nodes.is_open.any() else 0
            for view in self._views
            for level in (0.6, 0.95)
        ]
        smaller = min(int(flags.sum()) for flags in is_open)
        size = min(np.log10(smaller + 1), LARGEST)
        self._overall = np.array([*share, len(self.anchors) / (smaller + 1), size])

    def look(self, likely: Likely, plan: Plan) -> tuple[LiteralEvidence, list[Offsets]]:
        sure = np.flatnonzero(likely.belief > 0.5)
        sample = np.random.default_rng(0).permutation(sure)[:SAMPLE]
        sample = sample[np.argsort(likely.belief[sample] < 0.8, kind="stable")]
        xs, ys, corpus = likely.source[sample], likely.target[sample], self.corpus
        fields = learn_fields(corpus.source, corpus.target, corpus.values, xs, ys)
        usual = [usual_likeness(view, xs, ys + np.int32(self._shift)) for view in self._views]
        expected = fields.agreed.sum() / max(fields.compared.max(initial=0), 1)
        evidence = LiteralEvidence(
            self._views[0],
            self._views[1],
            np.stack([below for below, _ in usual]),
            corpus.source,
            corpus.target,
            corpus.values,
            fields,
            np.concatenate([usual[0][1], usual[1][1], [expected], self._overall], dtype=np.float32),
        )
        source, target = self.candidates.source, self.candidates.target
        rows = likely.available[0][source] & likely.available[1][target]
        return evidence, [self.candidates[rows].keys()]


def _first_come(lists: list[Pairs], is_open: list[Flags]) -> Pairs:
    """One-to-one lists made one: a node keeps the partner from the first list that has it."""
    source_free, target_free, keys = is_open[0].copy(), is_open[1].copy(), []
    for pairs in lists:
        rows = source_free[pairs.source] & target_free[pairs.target]
        source_free[pairs.source[rows]] = target_free[pairs.target[rows]] = False
        keys.append(pairs[rows].keys())
    return Pairs.of_keys(keys)
