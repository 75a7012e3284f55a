"""Statistics, tables, figures and the page, all derived from a `Results`."""
