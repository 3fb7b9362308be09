"""The tools that read raw posts from the X API. Internal."""
