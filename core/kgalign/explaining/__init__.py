"""Explaining a pair from the evidence that an alignment keeps."""
