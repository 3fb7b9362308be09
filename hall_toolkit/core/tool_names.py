"""The list of tools. Each is the file of its name in `tools/`, so a new tool is that file and a line here."""

PLAIN_TOOLS = (
    FETCH := "fetch_hall_x_posts",
    GROK := "investigate_hall_with_grok",
)
EXTENDED_TOOLS = (
    LOOKUP := "lookup_x_posts",
    DRAWS := "get_hall_draw_counts",
    IMAGES := "read_post_images",
    FACTS := "get_hall_facts",
)
ALL_TOOLS = (*PLAIN_TOOLS, *EXTENDED_TOOLS)
