"""Reading links, and lists of ids."""
