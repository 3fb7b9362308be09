"""Invented evidence for the claim check, and answers with faults planted in them."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from hall_toolkit import check_answer

UNSUPPORTED, SECONDHAND = "〔未確認〕", "〔二次情報〕"
SITE = re.compile("⟦(.*?)→(.*?)⟧", re.DOTALL)


HALL = "アイランド秋葉原"


def lines_of(name):
    """Of a file of cases in tests/, in which H is the hall and ¶ a line break."""
    lines = (Path(__file__).parents[1] / name).read_text("utf-8").splitlines()[2:]
    return [re.sub("(?<![A-Z])H(?![A-Z])", HALL, line).replace("¶", "\n") for line in lines]


def post(username, at, text, number=0):
    """`at` is an ISO time, or a JST time in December 2026 as `25 09:42`."""
    at = at if "T" in at else f"2026-12-{at.replace(' ', 'T')}:00+09:00"
    post_id = str((int(datetime.fromisoformat(at).timestamp()) * 1000 - 1288834974657 << 22) + number)
    url = f"https://x.com/{username}/status/{post_id}"
    return {"id": post_id, "created_at_jst": at, "text": text, "username": username, "display_name": "架空", "url": url}


def search(*posts, query="アイランド秋葉原 OR エスパス秋葉原 OR ビッグアップル秋葉原"):
    return {"source": "x_api", "mode": "keyword", "query": query, "count": len(posts), "posts": list(posts)}


def evidence_of(scene):
    """A scene's tool results, and each post's URL by its key."""
    posts = {key: post(p["username"], p["at"], p["text"], i) for i, (key, p) in enumerate(scene["posts"].items())}
    results = [search(*posts.values())]
    if scene.get("grok"):
        results.append({"source": "grok_x_search", "summary": scene["grok"], "citations": []})
    for image in scene.get("images", ()):
        reading = {"post_url": posts[image["post"]]["url"], "url": "https://media.example/a.jpg", "text": image["text"]}
        results.append({"source": "x_post_images", "posts": [posts[image["post"]]], "images": [reading]})
    rows = [row | {"sources": [{"url": posts[key]["url"]} for key in row["sources"]]} for row in scene.get("draws", ())]
    return [*results, {"source": "x_draw_counts", "days": rows}], {key: each["url"] for key, each in posts.items()}


def versions(answer):
    """The faithful answer, then the answer with each `⟦right→wrong⟧` wrong in turn."""
    for wrong in (None, *(site.start() for site in SITE.finditer(answer))):
        yield SITE.sub(lambda site, wrong=wrong: site[2] if site.start() == wrong else site[1], answer)


@dataclass
class Score:
    answers: int = 0
    faults: int = 0
    marked: list = field(default_factory=list)  # faithful answers with an unsupported claim
    missed: list = field(default_factory=list)


def score(scenes):
    """A fault counts as caught only if it adds an unsupported claim to those of the faithful answer."""
    result = Score()
    for scene in scenes:
        evidence, urls = evidence_of(scene)
        for answer in scene["answers"]:
            faithful, *faulty = (unsupported(text.format(**urls), evidence) for text in versions(answer))
            result.answers += 1
            result.faults += len(faulty)
            result.marked += [(answer, faithful)] if faithful else []
            sites = zip(SITE.finditer(answer), faulty, strict=True)
            result.missed += [(answer, site[0]) for site, found in sites if len(found) <= len(faithful)]
    return result


def unsupported(text, evidence):
    return [claim for claim in check_answer(text, evidence).claims if claim["verdict"] == "unsupported"]
