"""All that a round knows about one graph."""

from typing import NamedTuple

from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches
from kgalign.signals.structure.sketches import Sketches
from kgalign.signals.structure.traits import Traits


class Standing(NamedTuple):
    graph: Layout
    found: Matches
    traits: Traits
    sketches: Sketches
