"""Figures: planned as plain data, then drawn in worker processes."""
