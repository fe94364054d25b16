"""How one entity's answer compares with the gold."""

from typing import Literal, TypeAlias, get_args

Outcome: TypeAlias = Literal["unjudged", "right", "top10", "missed"]
"""`right`: the counterpart is the first candidate, or a dangling entity is called dangling.
`top10`: the counterpart is among the next nine. `unjudged`: the gold says nothing of the entity.
"""

# Arrays and stored rows hold an outcome as its position here.
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
