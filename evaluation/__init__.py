"""Scores a chat model's answers to writers' questions about invented days. See docs/evaluation.md."""
