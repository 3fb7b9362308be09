"""The outside services: their requests, replies and failures. Internal."""
