"""The built-in encoders, a file each."""
