"""The X API: queries, time windows, and pages of posts."""
