"""What a thread was shown, and the checks of a model's text against it. Pure, and free of LangChain. Internal."""
