"""`check_answer`: its evidence, verdicts, reasons and marks. Every post is invented."""

import json
from datetime import date, timedelta

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, messages_to_dict

from hall_toolkit import HallToolkit, Settings, check_answer, create_hall_agent
from hall_toolkit.checks.checker import Checker
from hall_toolkit.checks.edits import mark_passages
from hall_toolkit.checks.link_check import MARK
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.japanese import read_answer
from hall_toolkit.testing import ScriptedModel, SimulatedPost, SimulatedServices
from tests.support.evidence import SECONDHAND, UNSUPPORTED, post, search
from tests.support.tools import FETCH
from tests.support.viewer import rendered

COUNT = post("mock_a", "25 09:42", "エスパス秋葉原の抽選は412人。一般は30人")
NOTICE = post("akiba_island", "24 20:00", "明日のご案内です") | {"media": [{"url": "https://media.example/a.jpg"}]}
URL, CITED, OTHER = COUNT["url"], *(f"https://x.com/i/status/{post('i', '20 09:50', '', n)['id']}" for n in (1, 2))
FOUND = search(COUNT)
GROK = {
    "source": "grok_x_search",
    "question": "999人？",
    "summary": f"12月20日のアイランド秋葉原は抽選650人。[[1]]({CITED})\n"
    f"12月25日のエスパス秋葉原は抽選500人。[[2]]({OTHER})",
    "citations": [CITED, OTHER],
}
IMAGE = {
    "source": "x_post_images",
    "posts": [NOTICE],
    "images": [{"post_url": NOTICE["url"], "url": "https://media.example/a.jpg", "text": "新台 18台\n抽選 9:20"}],
}


def row(day, hall, count, *sources):
    sources = [
        {"url": f"https://x.com/i/status/{post('i', f'{day} 09:50', '', n)['id']}", "count": n, "qualifier": qualifier}
        for n, qualifier in sources
    ]
    return {"date": f"2026-12-{day}", "hall": hall, "count": count, "qualifier": count and "exact", "sources": sources}


DRAWS = {
    "source": "x_draw_counts",
    "days": [
        row(14, "island", 505, (505, "exact"), (500, "about"), (550, "exact")),
        row(21, "island", 700, (700, "exact")),
        row(22, "island", 310, (310, "exact")),
        row(22, "espasu", None) | {"note": "9:15の抽選より前のため、検索していません。"},
    ],
    "groups": [
        {"hall": "island", "key": "月", "days": 2, "median": 602.5, "min": 505, "max": 700},
        {"hall": "island", "key": "火", "days": 1, "median": 310, "min": 310, "max": 310},
    ],
}
EXACT, ROUGH, DISSENTING = (each["url"] for each in DRAWS["days"][0]["sources"])


def verdicts(text, *evidence, **options):
    return [claim["verdict"] for claim in check_answer(text, list(evidence), **options).claims]


@pytest.mark.parametrize(
    "evidence",
    [
        [FOUND],
        FOUND,
        json.dumps(FOUND),
        (json.dumps({"ok": True, "data": FOUND}),),
        {"messages": [ToolMessage(json.dumps(FOUND), tool_call_id="1", name=FETCH)]},
        [ToolMessage([{"type": "text", "text": json.dumps(FOUND)}], tool_call_id="1", name=FETCH)],
        messages_to_dict([ToolMessage(json.dumps(FOUND), tool_call_id="1", name=FETCH)]),
        [{"role": "tool", "name": FETCH, "content": json.dumps(FOUND)}],
    ],
)
def test_evidence_in_any_form(evidence):
    checked = check_answer(f"抽選は412人、一般は31人です（[出典]({URL})）。", evidence)
    assert checked.text == f"抽選は412人、一般は31人{UNSUPPORTED}です（[出典]({URL})）。"
    assert checked.sources == [URL]


@pytest.mark.parametrize(
    "item",
    [
        HumanMessage("抽選は999人"),
        ("user", "抽選は999人"),
        {"role": "user", "content": "抽選は999人"},
        SystemMessage("抽選は999人"),
        AIMessage("抽選は999人"),
        ToolMessage("抽選は999人", tool_call_id="1", status="error"),
        ToolMessage(json.dumps(search(query="抽選は999人")), tool_call_id="1", name="my_wrapper"),
        {"error": "抽選は999人"},
        {"query": "抽選は999人", "hits": []},
        '{"source": "x_api", "query": "抽選は999人", "pos',
        search(query="抽選は999人"),
        GROK,
        None,
    ],
)
def test_what_is_no_evidence(item):
    assert verdicts("抽選は999人でした。", item) == ["unsupported"]


def test_a_summary_that_middleware_wrote_supplies_no_links():
    text = "抽選は999人 https://notes.example/1"
    assert check_answer(text, [HumanMessage(text)]).removed_links == []
    summary = HumanMessage(text, additional_kwargs={"lc_source": "summarization"})
    assert check_answer(text, [summary]).text == f"抽選は999人{UNSUPPORTED} {MARK}"


@pytest.mark.parametrize(
    "output",
    [
        "12月20日のアイランド秋葉原は抽選640人",
        {"hall": "island", "date": "2026-12-20", "count": 640},
        ToolMessage(
            '{"hall": "アイランド秋葉原", "rows": [{"day": "12/20", "people": 640}]}', tool_call_id="1", name="mine"
        ),
    ],
)
def test_the_callers_own_tools_are_evidence(output):
    answers = ("12月20日のアイランドは640人", "12月21日のアイランドは640人", "12月20日のエスパスは640人")
    assert [verdicts(each, output, evidence_tools=["mine"]) for each in answers] == [
        ["matched"],
        ["unsupported"],
        ["unsupported"],
    ]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"12月14日は505人（{EXACT}）", "matched"),
        (f"12月14日は505人（{ROUGH}）", "matched"),
        (f"12月14日は505人（{DISSENTING}）", "unsupported"),
        ("アイランドの月曜の中央値は603人", "matched"),
        (f"アイランドの月曜の中央値は602.5人（{EXACT}）", "matched"),
        ("アイランドの火曜の中央値は603人", "unsupported"),
        ("アイランドの月曜の中央値は700人", "unsupported"),
        ("アイランドの月曜の平均は310人", "unsupported"),
        ("12月21日のアイランドは603人", "unsupported"),
        ("エスパスの抽選は9:15です", "matched"),
        (f"[@mock_a]({EXACT})", "unsupported"),  # the draws buy no authors
    ],
)
def test_draw_rows_and_groups(text, verdict):
    assert verdicts(text, DRAWS) == [verdict]


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        (f"12月20日のアイランドは650人◆でした（[出典]({CITED})）。", SECONDHAND),
        ("Grok によると、12月20日のアイランドは650人◆でした。", ""),
        (f"12月20日のアイランドは650人◆でした（[出典]({OTHER})）。", UNSUPPORTED),
        ("Grok によると、12月25日のエスパスは500人◆でした。", UNSUPPORTED),  # an opened post says 412
        (f"12月25日のアイランドの新台は18台◆です（[告知]({NOTICE['url']})）。", SECONDHAND),
        ("画像の読み取りでは、アイランドの抽選は9時20分◆です。", ""),
        ("エスパスの新台は18台◆です。", UNSUPPORTED),
    ],
)
def test_what_only_grok_or_an_image_has(text, mark):
    assert check_answer(text.replace("◆", ""), [FOUND, GROK, IMAGE]).text == text.replace("◆", mark)


def test_draws_and_images_supply_links():
    checked = check_answer(f"[出典]({EXACT}) ![告知](https://media.example/a.jpg)", [DRAWS, IMAGE | {"posts": []}])
    assert (checked.sources, rendered(checked.text).images) == ([EXACT], ["https://media.example/a.jpg"])


def test_a_post_that_names_no_hall_fits_those_that_its_search_covered():
    evidence = search(post("mock_a", "25 09:42", "抽選は412人"), query='"エスパス秋葉原" -is:retweet')
    assert verdicts("エスパスは412人、アイランドは412人。", evidence) == ["matched", "unsupported"]


def test_a_post_returns_to_its_own_day():
    evidence = search(post("mock_a", "25 09:42", "昨日は負けたけどエスパス秋葉原へ。抽選412人"))
    assert verdicts("12月25日のエスパスは412人。", evidence) == ["matched"]


def test_today_is_the_callers_when_it_is_known():
    def verdict(today):
        return Checker([FOUND], AKIHABARA, today=today).check("本日の抽選は412人。").claims[0]["verdict"]

    assert [verdict(each) for each in (None, date(2026, 12, 25), date(2026, 12, 26))] == [
        *["matched"] * 2,
        "unsupported",
    ]


@pytest.mark.parametrize(("days_ago", "verdict"), [(0, "unsupported"), (1, "matched")])
def test_a_count_posted_today_is_not_yesterdays(days_ago, verdict):
    at = (now_jst() - timedelta(days=days_ago)).isoformat()
    checked = check_answer("昨日の抽選は412人でした。", [search(post("mock_a", at, "エスパス秋葉原の抽選は412人"))])
    assert [claim["verdict"] for claim in checked.claims] == [verdict]


def test_the_agent_does_not_pass_yesterdays_count_as_todays():
    services = SimulatedServices(
        [SimulatedPost("エスパス秋葉原の抽選は412人", created_at=now_jst() - timedelta(days=1))]
    )
    kit = HallToolkit.demo(Settings(claim_check="mark"), services=services)
    model = ScriptedModel([[(FETCH, {"halls": ["espasu"]})], "昨日は412人でした。今日は412人でした。"])
    claims = create_hall_agent(model, kit).invoke({"messages": [("user", "抽選は？")]})["claims"]
    assert [claim["verdict"] for claim in claims] == ["matched", "unsupported"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("エスパスの抽選は412人", "@mock_a の投稿に「エスパス秋葉原の抽選は412人。」とあります。"),
        ("エスパスの抽選は421人", "421人は取得した資料に見当たりません。@mock_a の投稿では412人です。"),
        ("アイランドは412人", "412人は、アイランド秋葉原ではなく、エスパス秋葉原についてのものです。"),
        ("12月24日は412人", "412人は、12月24日ではなく、12月25日についてのものです。"),
        ("エスパスの抽選は30人", "30人は、抽選ではなく、一般入場についてのものです。@mock_a の投稿では412人です。"),
        (f"412台（{URL}）", "リンク先にあるのは412人で、単位が違います。"),
        (f"412人（{NOTICE['url']}）", "リンク先にはなく、@mock_a の投稿にある内容です。"),
        (f"[@mock_b]({URL})", "@mock_b ではなく、@mock_a の投稿です。"),
        ("「一般は30人でした」との投稿", "似た言葉がありますが、一字一句は同じではありません。"),
    ],
)
def test_a_reason_says_why_and_which_post_to_read(text, reason):
    [claim] = check_answer(text, [FOUND, search(NOTICE)]).claims
    assert (claim["reason"][-len(reason) :], claim["source"]) == (reason, URL)


@pytest.mark.parametrize(
    "marked",
    [
        "抽選は**421人**◆でした。",
        "**抽選は421人◆でした**。",
        "抽選は421人◆**でした**。",
        "稼働は **85%◆** でした。",
        "抽選は`421人`◆でした。",
        f"[421人]({URL})◆でした。",
        "| 抽選 |\n|-|\n| *421人*◆ |",
        "> 満席だった◆",
    ],
)
def test_a_mark_leaves_the_markdown_as_it_was(marked):
    text = marked.replace("◆", "")
    checked = check_answer(text, [FOUND]).text
    assert checked == marked.replace("◆", UNSUPPORTED)
    assert rendered(checked).tags == rendered(text).tags


def test_a_mark_that_the_model_wrote_does_not_stand_in_for_ours():
    assert check_answer(f"421人{SECONDHAND}", [FOUND]).text == f"421人{UNSUPPORTED}{SECONDHAND}"


@pytest.mark.parametrize("hosts", [["example.com"], "Example.com", ["https://example.com/"]])
def test_allowed_hosts_are_exact_and_never_give_images(hosts):
    text = "[a](https://example.com/a) ![b](https://example.com/b.png) https://www.example.com/c https://example.com@bad.example"
    page = rendered(check_answer(text, [], hosts).text)
    assert (page.links, page.images) == (["https://example.com/a", "https://example.com/b.png"], [])


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="allow_links"):
        check_answer("", [], ["example.com/only/this/folder"])
    with pytest.raises(TypeError, match="AIMessage"):
        check_answer(AIMessage("答え"), [])


def test_your_own_halls(tmp_path):
    path = tmp_path / "halls.toml"
    path.write_text('[halls.a]\nname = "架空ホール北"\n[halls.b]\nname = "架空ホール南"\n', "utf-8")
    evidence = search(post("mock_a", "25 09:42", "架空ホール北は抽選80人"), query="抽選")
    text = "架空ホール北は80人、架空ホール南は80人。"
    assert verdicts(text, evidence, settings=Settings(halls_file=path)) == ["matched", "unsupported"]


def test_off_checks_links_only():
    checked = Checker([FOUND], AKIHABARA, "off").check("421人 https://bad.example")
    assert (checked.text, checked.claims) == (f"421人 {MARK}", [])


def facts(**changes):
    source = {"url": CITED, "posted_at_jst": "2026-12-20T09:50:00+09:00"}
    fact = {"date": "2026-12-22", "until": "2026-12-23", "hall": "island", "kind": "new_machine", "status": "announced"}
    fact |= {"name": "架空伝2", "value": "140台", "official": False, "secondhand": False, "sources": [source]}
    return {"source": "x_hall_facts", "facts": [fact | changes]}


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        (f"12月23日のアイランドは架空伝2が140台（{CITED}）", {}, ["matched"]),
        ("12月20日のアイランドは架空伝2が140台", {}, ["unsupported"]),
        ("エスパスは架空伝2が140台", {}, ["unsupported"]),
        ("アイランドは架空伝2が140台", {"secondhand": True}, ["secondhand"]),
        ("アイランドは架空伝2が140台", {"status": "cancelled"}, ["unsupported"]),
        ("アイランドは架空伝2の140台の導入を中止", {"status": "cancelled"}, ["matched"]),
        ("アイランドは架空伝2を140台入れると告知しました", {"official": True}, ["matched", "matched"]),
        ("アイランドは架空伝2を140台入れると告知しました", {}, ["unsupported", "matched"]),
    ],
)
def test_facts_are_evidence(text, changes, expected):
    assert verdicts(text, facts(**changes)) == expected


def test_a_recorded_count_and_the_usual_count_of_its_kind_of_day():
    usual = {"days": 9, "median": 530, "min": 410, "max": 720}
    recorded = row(22, "island", 960) | {"status": "recorded", "day_type": "平日", "usual": usual}
    expected = {
        "12月22日のアイランドの抽選は最多の960人": "matched",
        "アイランドの平日の中央値は530人": "matched",
        "アイランドの抽選は普段は530人": "matched",
        "アイランドの平日は410〜720人": "matched",
        "アイランドの土日祝の中央値は530人": "unsupported",
        "12月22日のアイランドの抽選は530人": "unsupported",
    }
    assert {text: verdicts(text, {"source": "x_draw_counts", "days": [recorded]})[0] for text in expected} == expected


def test_a_group_is_told_by_its_visit():
    groups = [{"hall": "island", "key": key, "median": size} for key, size in (("架空取材", 880), ("なし", 420))]
    texts = [f"アイランドの架空取材の日の中央値は{each}人" for each in (880, 420)]
    found = [verdicts(text, {"source": "x_draw_counts", "groups": groups}) for text in texts]
    assert found == [["matched"], ["unsupported"]]


def test_an_earlier_version_supports_nothing_even_where_it_was_fetched_before_the_edit():
    edited = search(COUNT | {"superseded_by": OTHER})
    assert verdicts(f"抽選は412人（{URL}）。「一般は30人」との投稿も。", FOUND, edited) == ["unsupported"] * 2


@pytest.mark.parametrize("marked", [f"抽選は870人{UNSUPPORTED}でした。", f"**抽選は870人でした。**{UNSUPPORTED}"])
def test_a_sentence_that_carries_a_mark_supports_nothing(marked):
    evidence = GROK | {"summary": f"{marked}新台は28台です。"}
    assert verdicts("抽選は870人でした。新台は28台です。", evidence) == ["unsupported", "secondhand"]


@pytest.mark.parametrize(
    ("author", "later", "verdict"),
    [
        ("mock_a", "訂正、412人ではなく421人でした", "unsupported"),
        ("mock_a", "さっきの抽選人数は間違いでした", "unsupported"),
        ("mock_a", "訂正、一般は30人ではなく40人でした", "matched"),
        ("mock_b", "訂正、412人ではなく421人でした", "matched"),
    ],
)
def test_only_its_author_takes_a_count_back(author, later, verdict):
    assert verdicts("エスパスの抽選は412人でした。", search(COUNT, post(author, "25 11:00", later))) == [verdict]


@pytest.mark.parametrize(
    ("at", "said", "text", "kinds"),
    [
        ("24 23:00", "本日は総差枚+900枚", "総差枚は+900枚でした", ["number"]),
        ("24 23:00", "本日は総差枚+900枚", "24日の総差枚は+900枚でした", []),
        ("24 19:00", "架空太郎さんが来店", "架空太郎さんが来店しました", ["statement"]),
        ("25 19:00", "昨日は架空太郎さんが来店", "架空太郎さんが来店しました", ["statement"]),
        ("24 19:00", "明日は架空太郎さんが来店", "架空太郎さんの来店があります", []),
        ("26 01:00", "総差枚+900枚", "総差枚は+900枚でした", []),
    ],
)
def test_an_undated_sentence_may_be_held_to_the_day(at, said, text, kinds):
    source = post("mock_a", at, f"エスパス秋葉原 {said}")
    checker = Checker([search(source)], AKIHABARA, today=date(2026, 12, 25), undated_is_today=True)
    checked = checker.check(f"{text}（[投稿]({source['url']})）。")
    assert [each["kind"] for each in checked.claims if each["verdict"] == "unsupported"] == kinds
    assert (checked.text.count(UNSUPPORTED), checker.check(checked.text).text) == (len(kinds), checked.text)


def test_an_undated_sentence_may_link_to_a_page_that_grok_cited():
    page = "https://blog.example/a"
    grok = {"source": "grok_x_search", "summary": "抽選は412人だった。", "citations": [page]}
    checker = Checker([grok], AKIHABARA, today=date(2026, 12, 25), undated_is_today=True)
    checked = checker.check(f"抽選は412人でした（[記事]({page})）。")
    assert [(each["kind"], each["verdict"]) for each in checked.claims] == [("number", "secondhand")]
    assert checked.sources == [page]


def test_each_passage_takes_a_mark_at_its_end():
    marked = (
        f"## 12月24日\n\n**満席でした。◆**外も行列◆ {URL}\n\n{URL}\n\n- 一つ目。二つ目（[出典]({URL})）◆\n\n"
        "| 店 | 様子 |\n|-|-|\n| エスパス | *満席*◆ |\n| アイランド |◆ |"
    )
    text = marked.replace("◆", "")
    passages = read_answer(text, AKIHABARA, date(2026, 12, 25)).passages
    assert (after := mark_passages(text, passages)) == marked.replace("◆", UNSUPPORTED)
    assert (passages[3].headings[0], passages[3].column_headers) == ("12月24日", ("店", "様子"))
    assert (passages[2].urls, passages[2].days) == ((URL,), (date(2026, 12, 24),))
    assert mark_passages(after, read_answer(after, AKIHABARA, date(2026, 12, 25)).passages) == after
