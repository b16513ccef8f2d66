"""Files of items: JSON, YAML and pbuffer dumps."""
