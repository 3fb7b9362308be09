"""What a permissive Markdown viewer would follow. It shares no code with the link check."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.images, self.attributes, self.text = [], [], [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        for name, value in attributes:
            self.attributes.add(name)
            if name in ("href", "action", "formaction", "data"):
                self.links.append(value)
            elif name in ("src", "srcset", "poster", "background") or (name == "style" and "url" in value):
                self.images.append(value)

    def handle_data(self, data):
        self.text += data


def rendered(markdown):
    viewer = MarkdownIt("gfm-like")
    viewer.validateLink = lambda _: True
    return Page(viewer.render(markdown))
