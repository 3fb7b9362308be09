"""The Gemini that this toolkit builds, and why a model gave no answer. LangChain is imported on first use."""
