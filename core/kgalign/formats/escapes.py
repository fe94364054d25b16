"""Backslash escapes in RDF literals."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.graph.text import buffers, text

ESCAPE = re.compile(r"""\\(u[0-9A-Fa-f]{4}|U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4}|[tbnrf"'\\])""")
ESCAPED = dict(zip("tbnrf", "\t\b\n\r\f", strict=True))


def unescaped(texts: pa.Array) -> pa.Array:
    if not (buffers(texts)[1] == ord("\\")).any():
        return texts
    escaped = pc.match_substring(texts, "\\")
    plain = text([_unescaped(one) for one in texts.filter(escaped).to_pylist()])
    return pc.replace_with_mask(texts, escaped, plain)


def _unescaped(literal: str) -> str:
    # Java writes a character beyond U+FFFF as two escapes.
    units = ESCAPE.sub(_character, literal).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace")


def _character(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPED.get(code, code)
