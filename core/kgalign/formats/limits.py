"""What a file may not exceed."""

LINE_BYTES = 16 << 20
COLUMNS = 4096
NESTING = 128
ENTITY_CHARACTERS = 4096
"""The length of an XML entity, once expanded."""
UNPACKED_BYTES = 256 << 20
"""Any file may unpack to this much."""
REPEATED_BYTES = 16 << 20
"""A workbook or a Parquet file stores a repeated text once. Its cells may total this much."""
UNPACKED_RATIO = 200
"""Or in either case this many times the file's size. Dumps of RDF reach about 40."""
