"""What the literals say of any pair or node, as named features."""

from typing import NamedTuple

import numpy as np

from kgalign.answer import SIDES, Side
from kgalign.arrays import Floats, Indices
from kgalign.signals.features import Features
from kgalign.signals.literals.comparison import (
    LEVEL,
    MEASURES,
    RECORD_FEATURES,
    Compared,
    compare_records,
    workspace,
)
from kgalign.signals.literals.field_features import (
    FIELD_FEATURES,
    NAME_FIELD_FEATURES,
    sum_up_fields,
)
from kgalign.signals.literals.likeness import LEVELS, LIKENESS_FEATURES, Likeness, compare_texts
from kgalign.signals.literals.overlap import nothing_noted
from kgalign.signals.signal import Writer

VIEWS = ("name", "description")
_VIEW_FEATURES = [tuple(f"{view}_{name}" for name in LIKENESS_FEATURES) for view in VIEWS]
CONTEXT_FEATURES = (
    *(f"usual_{view}_{figure}" for view in VIEWS for figure in ("low", "middle")),
    "usual_fields_weight",
    *(f"{view}s_{degree}" for view in VIEWS for degree in ("alike", "equal")),
    "anchored",
    *(f"{side}_{name}" for name in ("log_nodes", "matched_share") for side in SIDES),
)
_GROUPS = (
    *_VIEW_FEATURES,
    RECORD_FEATURES,
    (*FIELD_FEATURES, *NAME_FIELD_FEATURES),
    ("source_prior", "target_prior"),
    CONTEXT_FEATURES,
)
FEATURES = tuple(name for group in _GROUPS for name in group)
"""The features that mean the same in every job. Each job's own fields add more."""
MOST_OWN_FIELDS = 16
"""So many fields have features of their own, for the job's model."""
_OWN_MEASURES = MEASURES[:LEVEL]
_RELATIVE = ("margin", "namesakes", "usual", "lookalike")
"""Features that end so compare a pair with its rivals. The job's model would learn from them only
that the best candidate is the best."""


class LiteralEvidence(NamedTuple):
    name: Likeness
    description: Likeness
    usual: Floats
    """(VIEWS, LEVELS + 1) the share of matches that are less alike than each level."""
    compared: Compared
    prior: Floats
    """The log-odds of having a counterpart, for the source's nodes and then the target's."""
    context: Floats
    """CONTEXT_FEATURES"""

    def _field_features(self) -> tuple[str, ...]:
        paths = (side[:MOST_OWN_FIELDS].tolist() for side in self.compared.fields[:2])
        fields = zip(*paths, strict=True)
        return tuple(f"field_{a}_{b}_{name}" for a, b in fields for name in _OWN_MEASURES)

    def names(self) -> tuple[str, ...]:
        return FEATURES + self._field_features()

    def adaptive(self) -> tuple[str, ...]:
        views = (name for group in _VIEW_FEATURES for name in group if not name.endswith(_RELATIVE))
        return (*views, *RECORD_FEATURES, *self._field_features())

    def kinds(self) -> dict[str, tuple[str, ...]]:
        names = (*_VIEW_FEATURES[0], *NAME_FIELD_FEATURES)
        values = (*_VIEW_FEATURES[1], *RECORD_FEATURES, *FIELD_FEATURES, *self._field_features())
        if len(self.description.vectors.gram):
            return {"names": names, "values": values}
        return {"names": names + values}

    def writer(self) -> Writer:
        given, shift = self.compared, len(self.compared.source.start) - 1
        work, cuts = workspace(given), np.cumsum([len(group) for group in _GROUPS])

        def write(sources: Indices, targets: Indices, features: Floats) -> None:
            *views, whole, summed, priors, context, own = np.split(features, cuts, axis=1)
            for view, usual, out in zip(self[:2], self.usual, views, strict=True):
                scratch = np.empty(out.shape, np.float32)
                compare_texts(view, usual, sources, targets, shift, nothing_noted(), scratch)
                out[:] = scratch
            by_field = np.zeros((len(sources), len(given.fields.source), len(MEASURES)), np.float32)
            records, sums = np.empty(whole.shape, np.float32), np.empty(summed.shape, np.float32)
            compare_records(given, sources, targets, work, records, by_field)
            sum_up_fields(given, by_field, sums)
            whole[:], summed[:], context[:] = records, sums, self.context
            priors[:, 0], priors[:, 1] = self.prior[sources], self.prior[targets + shift]
            own[:] = by_field[:, :MOST_OWN_FIELDS, : len(_OWN_MEASURES)].reshape(own.shape)

        return write

    def node_features(self, side: Side, nodes: slice) -> Features:
        shift = (side == "target") * (len(self.compared.source.start) - 1)
        rows = slice(nodes.start + shift, nodes.stop + shift)
        start = (self.compared.source if side == "source" else self.compared.target).start
        columns = {"facts": np.diff(start[nodes.start : nodes.stop + 1])}
        for name, view, usual in zip(VIEWS, self[:2], self.usual, strict=True):
            best = view.best[rows]
            columns |= {
                f"{name}_given": np.diff(view.vectors.start[rows.start : rows.stop + 1]) > 0,
                f"{name}_best": best,
                f"{name}_namesakes": view.namesakes[rows],
                f"{name}_usual": usual[np.minimum(best * LEVELS, LEVELS).astype(np.int32)],
            }
        other = SIDES[side == "source"]
        seen_from_side = (n.replace(side, "own").replace(other, "other") for n in CONTEXT_FEATURES)
        return Features.of(columns | dict(zip(seen_from_side, self.context, strict=True)))
