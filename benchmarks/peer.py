"""What a user would write instead: tweepy as a LangChain tool, with the same six fields and no guards."""

import json
import os
import sys
from typing import Any

import tweepy
from langchain_core.tools import BaseTool, tool
from requests.adapters import HTTPAdapter

_TWEEPY_HOST = "https://api.twitter.com"


def peer_tool(base_url: str) -> BaseTool:
    class ToLoopback(HTTPAdapter):  # tweepy has no setting for its host
        def send(self, request: Any, *args: Any, **kwargs: Any) -> Any:
            request.url = base_url + request.url.removeprefix(_TWEEPY_HOST)
            return super().send(request, *args, **(kwargs | {"proxies": {}}))

    client = tweepy.Client(bearer_token="benchmark-token")
    client.session.mount("https://", ToLoopback())

    @tool
    def search_posts(query: str, max_results: int = 20) -> str:
        """Searches recent posts on X."""
        reply = client.search_recent_tweets(
            f"({query}) -is:retweet", max_results=max_results, tweet_fields=["created_at"], expansions=["author_id"]
        )
        users = {user.id: user for user in reply.includes["users"]}
        posts = [
            {
                "id": str(post.id),
                "created_at": post.data["created_at"],
                "text": post.text,
                "username": users[post.author_id].username,
                "display_name": users[post.author_id].name,
                "url": f"https://x.com/{users[post.author_id].username}/status/{post.id}",
            }
            for post in reply.data
        ]
        return json.dumps({"posts": posts}, ensure_ascii=False)

    return search_posts


if __name__ == "__main__":
    print(peer_tool(os.environ["HALL_X_BASE_URL"]).invoke(json.loads(sys.argv[1])))
