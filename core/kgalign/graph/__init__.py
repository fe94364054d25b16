"""The in-memory graph: interned ids and integer triples."""
