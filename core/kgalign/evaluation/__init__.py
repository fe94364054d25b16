"""Measuring an alignment, and tasks to measure it on."""
