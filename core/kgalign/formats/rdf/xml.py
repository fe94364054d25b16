"""XML that is whole, and safe to hand to a parser."""

import re
from collections.abc import Iterator
from html import escape, unescape
from xml.parsers import expat

from kgalign.errors import InputError, LimitError
from kgalign.formats import limits
from kgalign.formats.file import File
from kgalign.formats.rdf.nesting import check_depth


def checked_xml(file: File) -> Iterator[bytes]:
    """The document with a prolog of our own, which declares only short, internal entities.

    Oxigraph alone would take a truncated document, and would expand entities without bound.
    """
    parser = expat.ParserCreate("utf-8")
    entities: dict[str, str] = {}
    depth, root, prolog = 0, -1, bytearray()

    def declare(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        line = parser.CurrentLineNumber
        if value is None or is_parameter:
            raise InputError(f"The entity {name!r} is external, and is never fetched.", line=line)
        pieces = re.split("(&[^;&]+;)", value)
        pieces[1::2] = [entities.get(piece[1:-1]) or unescape(piece) for piece in pieces[1::2]]
        if sum(map(len, pieces)) > limits.ENTITY_CHARACTERS:
            cause = f"The entity {name!r} is over {limits.ENTITY_CHARACTERS:,} characters long."
            raise LimitError(cause, line=line)
        entities[name] = "".join(pieces)

    def start(*_: object) -> None:
        nonlocal depth, root
        depth += 1
        if root < 0:
            root = parser.CurrentByteIndex
        if depth > limits.NESTING:
            check_depth(depth, parser.CurrentLineNumber)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser.EntityDeclHandler = declare
    parser.StartElementHandler, parser.EndElementHandler = start, end
    try:
        for chunk in file.chunks():
            in_prolog = root < 0
            parser.Parse(chunk)
            if not in_prolog:
                yield chunk
                continue
            prolog += chunk
            if root >= 0:
                declared = "".join(f'<!ENTITY {n} "{escape(v)}">' for n, v in entities.items())
                yield f"<!DOCTYPE root [{declared}]>".encode() + prolog[root:]
            elif len(prolog) > limits.LINE_BYTES:
                raise LimitError(f"No XML element begins in {limits.LINE_BYTES >> 20} MiB.")
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = f"The XML is truncated or malformed: {expat.ErrorString(error.code)}."
        raise InputError(cause, line=error.lineno) from None
