"""What SSSOM adds to a table of links: prefixes, and mappings to nothing."""

import re
from itertools import takewhile

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.file import File
from kgalign.graph.links import Links
from kgalign.graph.text import joined, text

NOTHING = "sssom:NoTermFound"


def is_sssom(file: File) -> bool:
    return bool(re.search(rb"(?m)^#\s*curie_map:|\bsubject_id\b.*\bobject_id\b", file.head))


def expanded(links: Links, file: File) -> Links:
    real = pc.and_(pc.not_equal(links.source, NOTHING), pc.not_equal(links.target, NOTHING))
    short = Links(links.source.filter(real), links.target.filter(real))
    prefixes = _prefixes(file)
    return Links(_expand(short.source, prefixes), _expand(short.target, prefixes), short=short)


def _prefixes(file: File) -> dict[str, str]:
    import yaml

    lines = (line for _, block in file.blocks() for line in block.decode().splitlines())
    header = "\n".join(line[1:].rstrip("\t") for line in takewhile(lambda x: x[:1] == "#", lines))
    try:
        metadata = yaml.load(header, yaml.BaseLoader)  # Makes only strings, lists and mappings.
    except (yaml.YAMLError, RecursionError):
        raise InputError("The comment lines above the SSSOM table are not valid YAML.") from None
    prefixes = metadata.get("curie_map") if isinstance(metadata, dict) else None
    pairs = prefixes.items() if isinstance(prefixes, dict) else ()
    return {prefix: namespace for prefix, namespace in pairs if isinstance(namespace, str)}


def _expand(curies: pa.Array, prefixes: dict[str, str]) -> pa.Array:
    parts = pc.extract_regex(curies, "^(?P<prefix>[^:]*):(?P<local>.*)$")
    known = pc.index_in(pc.struct_field(parts, "prefix"), text(list(prefixes)))
    namespaces = text(list(prefixes.values())).take(known)
    return pc.coalesce(joined(namespaces, pc.struct_field(parts, "local")), curies)
