"""The shared vocabulary. No I/O. Internal."""
