"""Who is coming, what is new and how a day went: a model copies words from posts, and code verifies them."""
