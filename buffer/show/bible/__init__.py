"""The story bible: an entry for each person, place and thing, a timeline and a style sheet."""
