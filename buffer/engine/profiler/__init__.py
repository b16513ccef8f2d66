"""Measures the time and rows of each rule and goal, in both evaluators."""
