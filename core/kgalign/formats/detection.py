"""Telling a file's format from its content. Its name is not to be trusted."""

import re
from typing import Literal, TypeAlias

from kgalign.errors import InputError
from kgalign.formats.file import File
from kgalign.formats.tables.binary import OPENERS

Format: TypeAlias = Literal["delimited", "binary", "turtle", "xml", "json-ld", "empty"]

UNREADABLE = {
    rb"%PDF-": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as xlsx or CSV",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": "an archive. Unpack it",
    rb"PK\x03\x04|PAR1\x15|\x1f\x8b": "packed twice. Unpack it once",
    rb"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull`",
    rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.{0,999}?-->\s*)?"
    rb"<(!doctype\s+html|html[\s>]|(head|body)>\s*<)": "an HTML page, as a failed download is",
}
COMMENTS = re.compile(rb"(?:\s++|#[^\r\n]*+)*+")
XML = re.compile(rb"\s*<(\?xml|!--|!DOCTYPE|[\w.:-]+\s[^>]*xmlns)")
JSON = re.compile(rb'\s*(\[\s*)?(\{\s*("[^"\n]*"\s*:|\}\s*$)|\]\s*$)')
DIRECTIVE = re.compile(rb"(?i)\s*(@prefix|@base|@version|prefix\s+[^\s:]*:\s*<|base\s*<)")
TERM = re.compile(rb"<|_:|[\[({]|(?i:graph)\s*(<|_:|\[)")
STATEMENT_END = re.compile(rb"""(?m)([\s>"'\])]|@[\w-]+|_:[\w-]+)[.;][ \t]*(#.*)?\r?$|[{}]\s*$""")
RDF_SUFFIXES = {".nt", ".nq", ".ttl", ".trig", ".n3"}


def detect_format(file: File) -> Format:
    if file.magic.startswith(tuple(OPENERS)):
        return "binary"
    for magic, what in UNREADABLE.items():
        if re.match(magic, file.raw_head):
            raise InputError(f"This is {what}.")
    head = file.head
    if not head.strip() and len(file.raw_head) < 1024:
        return "empty"
    if XML.match(head):
        return "xml"
    if JSON.match(head):
        return "json-ld"
    start = COMMENTS.sub(b"", head, count=1)
    if DIRECTIVE.match(start):
        return "turtle"
    # A table may hold IRIs in angle brackets too, but its rows do not end in a full stop.
    ends = len(STATEMENT_END.findall(start))
    named_rdf = RDF_SUFFIXES & {suffix.lower() for suffix in file.path.suffixes}
    if named_rdf and (ends or b"\t" not in start):
        return "turtle"
    if TERM.match(start) and ends > (start.count(b"\n") // 8 if b"\t" in start else 0):
        return "turtle"
    return "delimited"
