"""From evidence to probabilities and verdicts."""
