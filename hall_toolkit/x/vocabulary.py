"""What to ask X for, in each of its two vocabularies, and the most that a page can then cost."""

from dataclasses import dataclass
from typing import Literal

from hall_toolkit.core.prices import x_cost

Vocabulary = Literal["tweet.fields", "post.fields"]  # by the parameter that names the fields


@dataclass(frozen=True)
class Wanted:
    """Beyond a post's text and time. `ids` and `details` are free in the older vocabulary, but not in the newer."""

    authors: bool = False  # names
    ids: bool = False  # of its author and its edits
    details: bool = False  # media, links, edits, and the posts that it answers or quotes

    def params(self, vocabulary: Vocabulary) -> dict[str, str]:
        is_newer = vocabulary == "post.fields"
        fields = ["created_at", "note_post" if is_newer else "note_tweet", "article", "conversation_id"]
        expansions = ["author_id"] * self._buys_authors(vocabulary)
        if not is_newer and (self.authors or self.ids):
            fields.append("author_id")
        if is_newer and (self.ids or self.details):
            expansions.append("edit_history_post_ids")
        if self.details:
            fields += ["entities", "attachments"]
            expansions.append("attachments.media_keys")
            (expansions if is_newer else fields).append("referenced_posts" if is_newer else "referenced_tweets")
        media = "type,url,preview_image_url,alt_text" * self.details
        params = {vocabulary: ",".join(fields), "expansions": ",".join(expansions), "media.fields": media}
        return {name: value for name, value in params.items() if value}

    def price(self, posts: int, vocabulary: Vocabulary) -> float:
        referred = posts * (self.details and vocabulary == "post.fields")
        return x_cost(posts=posts + referred, users=posts * self._buys_authors(vocabulary))

    def _buys_authors(self, vocabulary: Vocabulary) -> bool:
        return self.authors or (self.ids and vocabulary == "post.fields")
