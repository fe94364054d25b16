"""A job's result: immutable files with their own indexes, which API processes map into memory.

Entities of both graphs are numbered as rows, the source's first.
"""

ALIGNMENT_FILE = "alignment.arrow"
IDS_FILE = "ids.arrow"
