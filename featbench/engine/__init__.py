"""Splits, the plan, and running it."""
