"""Evidence from structure: matched neighbours, and relations that agree."""
