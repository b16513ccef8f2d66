"""Reading prose with a model. A model proposes, the gate admits, and rules answer."""
