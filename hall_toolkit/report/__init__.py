"""The daily report. Internal: import `create_report_graph` from the package.

`report_graph` runs the paid `calls` that a `brief` needs, `assembly` makes the document of their outcomes, and
`summaries` adds the model's part. `display` writes every form of it.
"""
