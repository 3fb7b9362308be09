"""What a draw result says when it has less than was asked for, or may yet change."""

from hall_toolkit.core.halls import Hall
from hall_toolkit.core.wording import Wording
from hall_toolkit.draws.gathering import MAX_SEARCHES, MAX_SECONDS

NOT_SEARCHED = f"{Wording.NOT_SEARCHED}の日は、投稿がなかったという意味ではありません。"
SINGLE = f"1アカウントだけが伝えている{Wording.SINGLE}は、裏づけがないと分かるように書いてください。"
RECORDED = "編集部が確認して記録した人数には、出典の投稿がありません。"
PROVISIONAL = "この結果は暫定で、訂正や後の投稿で変わることがあります。"
SOME_ARE_PROVISIONAL = (
    "暫定の人数は、その日が終わって訂正を確かめるまで変わることがあります。暫定と分かるように書いてください。"
)
NOT_REFRESHED = "検索し直せなかった日は、保存済みの結果を返しています。"
ROUGH_GROUPS = "集計には、概数（約）と下限（以上）の人数もそのまま含めています。"
NO_VISIT_STORED = "「なし」は来店・取材が保存されていない日のことで、来店や取材がなかったとは限りません。"
NAMES_TRIMMED = "検索式の長さの上限のため、店舗の別表記の一部は検索していません。"
NOT_YET_DRAWN = "まだ抽選前です。"
NOT_STORED = "この日の人数は履歴にありません。"
TOO_OLD = (
    "X の検索は直近7日までで、この日の人数は履歴にもありません。"
    "HALL_X_ARCHIVE=1 を設定して調べるか、分かっていれば hall-toolkit record で記録してください。"
)
OUT_OF_SEARCHES = (
    f"1回の検索の上限（{MAX_SEARCHES}件、{MAX_SECONDS}秒）に達したため、調べきれていません。{Wording.CALL_AGAIN}"
)
_ON_A_STATUS = {
    "disputed": "アカウントによって人数が食い違っています。"
    "出典の投稿を読み、書くなら両方の数字を出典つきで示してください。",
    "not_found": "抽選の後の朝の投稿（店名を含むもの）と、その後の人数のまとめを調べましたが、"
    "人数は確かめられませんでした。画像だけの投稿は対象外なので、必要なら投稿を直接検索してください。",
}
_NOT_YET_FOUND = "抽選の時刻からこれまでの投稿には、人数を確かめられるものがまだありません。"


def on_a_verdict(status: str, *, is_final: bool) -> str | None:
    if is_final:
        return _ON_A_STATUS.get(status)
    return (_NOT_YET_FOUND if status == "not_found" else _ON_A_STATUS.get(status, "")) + PROVISIONAL


def not_yet_drawn(hall: Hall) -> str:
    return f"{NOT_YET_DRAWN}この日の {hall.draw_time.hour}:{hall.draw_time:%M} を過ぎてから調べてください。"


def over_cap(cap_usd: float) -> str:
    return (
        f"1回の費用の上限（${cap_usd:.2f}）に達したため、調べきれていません。"
        f"{Wording.CALL_AGAIN_OR}（続きから調べます）、HALL_DRAW_BUDGET_USD を引き上げてください。"
    )


def stopped_by(cause: str) -> str:
    return f"調べきれていません。{cause}"
