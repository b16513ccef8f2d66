"""A harbour's council forecasts the weather, and learns whom to heed. It needs no model."""
