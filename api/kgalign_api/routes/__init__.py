"""A module for each resource. A route's function name is its operationId."""
