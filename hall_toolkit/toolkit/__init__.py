"""The LangChain face of the pipeline. Internal: import `HallToolkit` from the package."""
