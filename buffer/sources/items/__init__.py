"""Facts written as JSON or YAML."""
