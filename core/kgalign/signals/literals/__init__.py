"""Evidence from literals: names, values, and ids that both graphs use."""
