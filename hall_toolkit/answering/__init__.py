"""Asking a model for a checked text, as the agent and the report both do. Internal."""
