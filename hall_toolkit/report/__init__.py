"""The daily report. Internal: import `create_report_graph` from the package.

`gathering` buys what `plan` asks for, `assembly` makes the `document` of it, and `writing` adds Gemini's part.
`markdown`, `page` and `draft` show a document, through `view`.
"""
