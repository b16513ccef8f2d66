"""What a world rests on, for its operator. Nothing that ranks, gates or folds may import this."""
