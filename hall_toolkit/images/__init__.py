"""The tool that has Gemini read the photos of posts. Internal."""
