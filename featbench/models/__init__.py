"""Trained pipelines, and the file that holds one."""
