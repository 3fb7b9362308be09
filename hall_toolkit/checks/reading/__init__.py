"""Reads answers and posts alike into statements: which figure, of what, for which hall and day."""
