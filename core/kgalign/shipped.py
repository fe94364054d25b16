"""The files that come with the package."""

from pathlib import Path

EXAMPLE = Path(__file__).parent / "example"
"""A small task. Each file is named for the part of a job that it is."""
WEIGHTS = Path(__file__).parent / "weights"
