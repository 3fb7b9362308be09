"""`hall-toolkit check`, on invented posts."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from hall_toolkit import HallToolkit, create_report_graph
from hall_toolkit.checks.article import Article
from hall_toolkit.cli import build_app
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import SettingsError
from hall_toolkit.core.report_document import read_report
from hall_toolkit.display.report_draft import draft_html
from hall_toolkit.testing import PlantedFact
from tests.support.tools import post_at

MARK = "〔未確認〕"
DAY = now_jst().date() - timedelta(days=1)
HEADING = f"{DAY.year}年{DAY.month}月{DAY.day}日"
COUNT = post_at(f"{DAY}T09:40", "アイランド秋葉原の抽選は300人")
VISIT = post_at(
    f"{DAY}T12:00",
    "アイランド秋葉原に架空太郎さんが来店。設定6だと思う",
    facts=(PlantedFact("island", DAY, "visit", "reported", "架空太郎"),),
)


@pytest.fixture(autouse=True)
def posts(upstream):
    upstream.has_posts(COUNT, VISIT)


def check(text, *flags):
    return CliRunner().invoke(build_app(), ["check", "-", *flags], input=text)


def doubts(text):
    claims = json.loads(check(text, "--json").stdout)["claims"]
    return [(claim["line"], claim["kind"]) for claim in claims if claim["verdict"] == "unsupported"]


ARTICLE = f"""# {HEADING}

[会員ページ](https://mine.example/a?b=1&c=2)もどうぞ。{MARK}
抽選は300人、一般は41人でした。

https://twitter.com/i/status/{COUNT.id}

架空三郎さんが来店しました（[投稿]({VISIT.url}/photo/1)）。
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_it_adds_marks_alone_and_gives_each_doubts_line_however_the_file_was_saved(encoding, upstream):
    Path("a.md").write_bytes(saved := ARTICLE.replace("\n", "\r\n").encode(encoding))
    done = CliRunner().invoke(build_app(), ["check", "a.md"])
    assert done.stdout == ARTICLE.replace("41人", f"41人{MARK}").replace("）。\n", f"）。{MARK}\n")
    assert (done.exit_code, Path("a.md").read_bytes(), upstream.count("x")) == (3, saved, 1)
    assert all(
        part in done.stderr for part in ("3行目: もとからある印", "4行目: 未確認「41人」", "8行目: 未確認「架空三郎")
    )


def test_html_is_read_as_its_reader_sees_it_and_an_embed_is_left_alone():
    html = f"""<head><style>img {{ width: 100% }}</style></head>
<!-- wp:paragraph 500人 --><h2>{HEADING}</h2>
<table>
  <tr><th>店舗</th><th>抽選人数</th></tr>
  <tr><td>アイランド秋葉原</td><td><strong>300</strong> <a href="{COUNT.url}">出典</a></td></tr>
  <tr><td>エスパス秋葉原</td><td>300</td></tr>
</table>
<ul>
    <li>架空三郎さんが来店しました <a href="{VISIT.url}">投稿</a></li>
</ul>
<blockquote class="twitter-tweet"><p>設定6。999人</p><a href="{VISIT.url}">X</a></blockquote>
"""
    assert doubts(html) == [(6, "number"), (9, "statement")]
    assert check(html).stdout == html.replace("<td>300", f"<td>300{MARK}").replace("</a></li>", f"</a>{MARK}</li>")


@pytest.mark.parametrize(
    "cited",
    [
        "[出典][a]。\n\n[A]: {}",
        "[^1]。\n\n[^1]: 投稿 {}",
        '[出典]({} "題")。',
        "（x.com/i/status/{id}）。",
        "<a href='{}'>出典</a>。",
    ],
)
def test_however_a_post_is_cited_the_sentence_is_held_to_it(cited):
    for post, expected in ((COUNT, []), (VISIT, [(1, "number")])):
        assert doubts(f"抽選は300人でした{cited.format(post.url, id=post.id)}\n\n{COUNT.url}") == expected


def test_an_image_and_a_link_to_anything_but_a_post_are_neither_claim_nor_source():
    text = f"![並び999人](/a.png)\n\n[会員](/500人)\n\n抽選は300人でした（[前回](https://mine.example/a)）。\n\n{COUNT.url}\n"
    assert (check(text).stdout, doubts(f"[注]: 抽選は999人\r\r{text}")) == (text, [(1, "number")])


def test_no_tag_splits_a_row_or_a_sentence():
    table = "<table><tr><th>店</th><th>抽選人数</th></tr><tr><td>アイランド<br>\n秋葉原</td><td><p>999</p></td></tr>"
    assert doubts(f"{table}</table><p>一般は<ins>41</ins>人です。</p>") == [(2, "number")] * 2


def test_what_is_said_of_a_photo_is_held_to_the_photo():
    day = ["--demo", "--hall", "island", "--date", str(DAY)]
    draft = CliRunner().invoke(build_app(), ["report", "--draft", *day]).stdout
    said = next(each for each in draft.split("。") if each.startswith("画像の読み取り"))
    assert (check(said, "--demo").exit_code, check(said.replace("開店 10:00", "開店 11:00"), "--demo").exit_code) == (
        0,
        3,
    )


@given(
    st.lists(
        st.sampled_from(
            [
                "<p>",
                "</p>",
                "<!--",
                "-->",
                "<td>",
                "</a>",
                "<a x.com/i/status/1>",
                "[",
                "](/a)",
                "41人",
                "固定",
                MARK,
                "\n",
            ]
        )
    )
)
def test_marks_find_their_way_back_into_any_text(pieces):
    article = Article(text := "".join(pieces), lambda line: line == "固定")
    marked = article.marked_as(article.prose.replace(f"41人{MARK}", "41人").replace("41人", f"41人{MARK}"))
    assert marked.replace(MARK, "") == text.replace(MARK, "")
    assert marked.count(MARK) - text.count(MARK) == article.prose.count("41人") - article.prose.count(f"41人{MARK}")


def test_stored_counts_and_facts_of_the_days_that_it_names_are_evidence_for_free(upstream):
    kit, day = HallToolkit(), {"halls": ["island"], "date_from": DAY, "date_to": DAY}
    assert (kit.draws(**day)["days"][0]["count"], len(kit.facts(**day)["facts"])) == (300, 1)
    upstream.requests.clear()
    assert doubts(f"# {HEADING}\n\n本日のアイランドは抽選300人でした。\n\n前日のアイランドは抽選300人でした。") == [
        (5, "number")
    ]
    assert (upstream.count("x"), "架空太郎" in str(upstream.body("gemini")["contents"])) == (0, True)


def test_our_own_draft_passes_in_both_forms():
    Path("counts.csv").write_text(
        "日付,店舗,人数" + "".join(f"\n{DAY - timedelta(n)},island,{400 + n}" for n in range(7, 70)), "utf-8"
    )
    assert CliRunner().invoke(build_app(), ["record", "--file", "counts.csv"]).exit_code == 0
    state = create_report_graph().invoke({"date": str(DAY)})
    assert all(part in state["draft"] for part in ("300人", "中央値", "架空太郎"))
    for draft in (state["draft"], draft_html(read_report(state["report"]))):
        done = check(draft)
        assert (done.exit_code, done.stdout.strip()) == (0, draft.strip()), done.stderr


def test_a_post_that_is_gone_or_edited_is_named_with_its_line(upstream):
    latest = post_at(f"{DAY}T09:45", "アイランド秋葉原の抽選は310人", edit_of=COUNT)
    upstream.has_posts(COUNT, latest)
    done = check(f"{latest.url}\n\n{VISIT.url}\n\n{COUNT.url}", "--json")
    outcome = json.loads(done.stdout)
    assert (done.exit_code, outcome["gone"], outcome["edited"]) == (3, [VISIT.id], [COUNT.id])
    assert all(part in done.stderr for part in ("3行目: この投稿は削除", "5行目: この投稿は編集", latest.id))


def test_it_says_when_there_was_no_review(upstream, monkeypatch):
    upstream.services.fail("gemini", "bad_key")
    said = check("満席でした。").stderr
    assert all(part in said for part in ("未点検 1文", "点検はできませんでした"))
    monkeypatch.setenv("HALL_REVIEW", "off")
    done = check("満席でした。", "--json")
    assert (json.loads(done.stdout)["review"], "規則だけ" in done.stderr, upstream.count("gemini")) == (None, True, 1)


def test_when_x_fails_nothing_is_passed_off_as_checked(upstream):
    upstream.services.fail("x", "bad_key")
    done = check(ARTICLE)
    assert (done.exit_code, done.stdout, "X_BEARER_TOKEN" in done.stderr) == (1, "", True)
    assert "記事を照合できませんでした。" in done.stderr


def test_when_the_store_fails_it_says_that_the_article_was_not_checked(tmp_path, monkeypatch):
    (tmp_path / "taken").write_text("a file, where the store's folder should be")
    monkeypatch.setenv("HALL_STATE_URL", f"sqlite:///{tmp_path}/taken/state.db")
    done = check("抽選は300人でした。")
    assert (done.exit_code, done.stdout) == (1, "")
    assert all(part in done.stderr for part in ("記事を照合できませんでした。", "HALL_STATE_URL"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0", "文字として"),
        (b" \n", "空"),
        (b"a" * 200_001, "200,000文字"),
        ("\n".join(f"https://x.com/i/status/{n}" for n in range(1, 102)).encode(), "100件"),
    ],
    ids=["binary", "empty", "long", "too many posts"],
)
def test_a_file_that_cannot_be_checked_is_refused_before_anything_is_bought(content, cause, upstream):
    refusal = check(content).exception
    assert (isinstance(refusal, SettingsError), cause in str(refusal), upstream.requests) == (True, True, [])
