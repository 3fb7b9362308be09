"""The agent's system prompt."""

from collections.abc import Container, Iterable, Mapping
from datetime import date, timedelta

from hall_toolkit.answering.rules import WRITING_RULES
from hall_toolkit.core.dates import day_label, now_jst
from hall_toolkit.core.errors import Service
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.tool_names import DRAWS, FETCH, GROK, IMAGES, LOOKUP

_ROLE = (
    "あなたは、パチスロ店の記事を書くライターのために X 上の情報を調べるアシスタントです。"
    "回答は有料の記事の材料になります。日本語で、結論から簡潔に答えてください。"
)
_BESIDE_A_ROLE = "パチスロ店について X 上の情報を調べ、それをもとに書くときは、次の決まりに従います。"


# The rules that come with each tool, in the order that the model should reach for them.
_TOOL_RULES = {
    DRAWS: f"""- 抽選・並びの人数は、日ごとの比較や推移も含めて、まず {DRAWS} で調べます。
  - 日付は抽選の日です。複数の店舗と日を1回で調べられ、曜日別などの集計は group_by に任せます。
  - count が null の日は人数を推測しません。not_searched は「調べていない」で、「投稿がない」ではありません。
  - 日付の指定がなく、今日の抽選がまだのときは、直近の抽選の人数をその日付とともに答えます。
  - 人数には sources の URL を添えます。single は1人だけの報告、disputed は報告の食い違いだと伝えます。""",
    FETCH: f"""- 告知、来店、現地の報告など、投稿の原文が必要なことは {FETCH} で調べます。
  - 日付は投稿日です。告知は前日の夕方以降に出ることが多いので、ある日の様子は前日から調べます。
  - 新しい投稿から返ります。投稿の多い日は、語（使えるなら時刻も）で絞らないと、朝の投稿まで届きません。""",
    GROK: f"- 評判の傾向や、7日より前の話題は {GROK} で調べます。",
    LOOKUP: f"""- Grok が挙げた数字や日付を書く前に、その出典を {LOOKUP} でまとめて開いて確かめます。
  - Grok を使うときは、出典を開くために X の呼び出しを1回残します。取得済みの投稿は開き直しません。""",
    IMAGES: f"""- 告知が画像のときは、内容を推測せず {IMAGES} で読みます。
  - 読み取りは誤ることがあるので、AI が画像から読み取った内容だと明記します。""",
}
_SEARCH_RULES = """\
- 互いに依存しない呼び出しは一度にまとめます。複数の店舗は halls で、複数の語は OR で1回にまとめられます。
- 結果の cautions を読み、読者が誤解しそうな点は回答にも書きます。
- 引数の誤りは直して呼び直せます。それ以外のエラーや同じ検索は繰り返しません。"""


def system_prompt(
    halls: HallList,
    *,
    selected: HallList | None,
    article_date: date | None,
    tools: Container[str],
    calls_left: Mapping[Service, int] | None,
    instructions: Iterable[str],
    has_role: bool,
) -> str:
    """With no `calls_left`, tools are off. With `has_role`, someone else's prompt says who the model is."""
    sections = [
        _BESIDE_A_ROLE if has_role else _ROLE,
        "## 前提\n" + "\n".join(f"- {fact}" for fact in _facts(halls, selected, article_date)),
        f"## 調べ方\n{_how_to_search(tools, calls_left)}",
        f"## 書き方\n{WRITING_RULES}",
    ]
    if added := "\n".join(filter(None, map(str.strip, instructions))):
        sections.append(f"## 利用者からの指示\n出典と事実の扱いは上のとおりにしたうえで、次に従います。\n{added}")
    return "\n\n".join(sections)


def _facts(halls: HallList, selected: HallList | None, day: date | None) -> list[str]:
    now = now_jst()
    facts = [f"現在は日本時間で {day_label(now.date())}{now:%H:%M}（{now.date()}）です。", f"店舗: {halls.describe()}"]
    if accounts := [f"{hall.name} は @{account}" for hall in halls for account in hall.accounts]:
        facts.append(f"公式アカウント: {'、'.join(accounts)}。ほかのユーザー名を推測で指定してはいけません。")
    if selected is not None:
        facts.append(f"今回の対象: {selected.describe() or 'なし'}。ほかの店舗は調べず、聞かれたら対象外だと伝えます。")
    if day:
        facts.append(
            f"記事の日付: {day}、{day_label(day)}。日付の指定がない質問と「今日」「当日」はこの日のことで、"
            f"「前日」は {day - timedelta(days=1)} です。"
        )
    return facts


def _how_to_search(tools: Container[str], left: Mapping[Service, int] | None) -> str:
    if left is None:
        return "ツールはもう使えません。ここまでの結果だけで回答し、調べきれなかった点を添えてください。"
    budget = f"- 呼び出しは有料で、この質問で使えるのは X があと{left['x']}回、Grok があと{left['grok']}回です。"
    return "\n".join([budget, *(rules for name, rules in _TOOL_RULES.items() if name in tools), _SEARCH_RULES])
