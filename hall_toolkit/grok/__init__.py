"""The tool that asks Grok to search X. Internal."""
