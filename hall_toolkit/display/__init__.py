"""Results as HTML, with everything a stranger wrote escaped. Internal: import `show` from the package."""
