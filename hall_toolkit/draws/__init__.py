"""How many people entered each morning draw: read from posts, agreed on, searched for and kept."""
