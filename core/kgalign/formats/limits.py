"""What a file may not exceed."""

LINE_BYTES = 16 << 20
COLUMNS = 4096
NESTING = 128
ENTITY_CHARACTERS = 4096
"""The length of an XML entity, once expanded."""
UNPACKED_BYTES = 256 << 20
"""Any file may unpack to this much."""
UNPACKED_RATIO = 200
"""And to this many times its size. Dumps of RDF reach about 40."""
