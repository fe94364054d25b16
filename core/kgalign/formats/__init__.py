"""Readers and writers, a format to a file."""
