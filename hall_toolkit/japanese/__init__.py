"""The one reader of Japanese, for posts and answers alike. No I/O. Internal."""
