"""The daily report. Internal: import `create_report_graph` from the package."""
