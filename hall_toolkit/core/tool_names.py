"""The tools' names, for code that reads their results without being able to call them."""

FETCH = "fetch_hall_x_posts"
GROK = "investigate_hall_with_grok"
LOOKUP = "lookup_x_posts"
DRAWS = "get_hall_draw_counts"
IMAGES = "read_post_images"

EXTENDED_TOOLS = (LOOKUP, DRAWS, IMAGES)
ALL_TOOLS = (FETCH, GROK, *EXTENDED_TOOLS)
