"""From embeddings to similar pairs, without a matrix of all pairs."""
