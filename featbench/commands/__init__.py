"""Every command, as a Python function."""
