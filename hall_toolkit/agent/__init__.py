"""The rules of a turn, and the two ways to apply them: our graph and the middleware. Internal."""
