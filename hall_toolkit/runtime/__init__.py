"""Everything with state, and the pipeline that every call takes. Internal."""
