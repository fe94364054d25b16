"""Sources of evidence that two nodes are the same thing."""
