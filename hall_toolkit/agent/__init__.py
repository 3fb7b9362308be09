"""The ReAct graph. Internal: import `create_hall_agent` from the package."""
