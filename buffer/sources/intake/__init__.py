"""From rows as people write them, with plain names, to rows of the log."""
