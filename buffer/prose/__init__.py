"""Reading prose, by rules or with a model. A reader proposes, the gate admits, and rules answer."""
