"""The MCP server and its jobs. Internal: run `hall-toolkit mcp`."""
