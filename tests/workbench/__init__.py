"""A package, so that its browser and service end with its last test."""
