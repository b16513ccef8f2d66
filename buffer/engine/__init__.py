"""The rule compiler: check, desugar, plan, generate, run. It knows nothing of worlds."""
