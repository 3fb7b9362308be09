"""Tells which machine a phrase names."""

import re

# A series and its nicknames. An unlisted machine is told by its shape, or by the other figures of its post.
_SERIES = """
北斗 番長 ハナハナ|キンハナ|ホウオウ
沖ドキ バジリスク|バジ|絆 ヴァルヴレイヴ|ヴァルヴ|ヴヴヴ|革命機|vvv からくり カバネリ|甲鉄城
モンキー ゴッドイーター 喰種|グール かぐや 化物語|物語シリーズ ミリオンゴッド|ミリゴ|凱旋|ハーデス
まどか|まどマギ|マギレコ|マギアレコード 戦国乙女|乙女 リゼロ|re:ゼロ|re:zero エヴァ|エウ゛ァ
エウレカ ギアス 炎炎|炎々 吉宗 鉄拳 バイオ モンハン|モンスターハンター ゴブリンスレイヤー|ゴブスレ
東京リベンジャーズ|東リベ ディスクアップ ハナビ|花火 バーサス 鬼武者 チバリヨ 防振り シンフォギア
ガンダム|ユニコーン マクロス 攻殻 ゴジラ 禁書|インデックス 超電磁砲|レールガン 麻雀物語 南国育ち 秘宝伝
慶次 黄門 ルパン 星矢 サラリーマン金太郎|サラ金 海物語 牙狼 sao|ソードアート デビルメイクライ|dmc
ダンベル 刃牙|バキ カイジ スーパーブラックジャック|sbj トラブル|tolove 転スラ ダンまち 無職転生
"""
# These stand side by side in a hall, and are reported apart. ジャグラー alone is any of them.
_JUGGLERS = "マイジャグ アイム|アイムジャグ ファンキー|ファンキージャグ ゴージャグ|ゴーゴージャグ ハッピージャグ"
_MACHINES_OF = {name: {each.partition("|")[0]} for each in (_SERIES + _JUGGLERS).split() for name in each.split("|")}
_MACHINES_OF["ジャグ"] = {each.partition("|")[0] for each in _JUGGLERS.split()}
_KNOWN = re.compile("|".join(sorted(_MACHINES_OF, key=len, reverse=True)))
_SHAPED_LIKE_ONE = re.compile(
    r"(?:(?:スマスロ|パチスロ|(?<![a-z])l) ?(?P<titled>[一-龥ァ-ヺー]{2,12})"
    r"|(?<![ァ-ヺー])(?P<katakana>[ァ-ヺー]{3,16}+)|(?<![一-龥])(?P<kanji>[一-龥]{3,8}+))"
    r"[a-z0-9!Ⅰ-Ⅹⅰ-ⅹ]{0,4}[」』]?(?:[はがでをも:.]|で[はも]|から| )?[ 、]?\Z"
)
_OTHER_FIGURES = re.compile(r"(?:(?:[0-9][0-9,.万千]*+(?:[g枚円台k]|ゲーム)|投資|回収|差枚)[はでの、 +-]*+)++\Z")
_OF_THE_TRADE = re.compile(
    "スマスロ|パチ|スロット|コーナー|フロア|シリーズ|タイプ|メイン|ノーマル|バラエティ|トータル|プラス|マイナス"
    "|メダル|コイン|ゲーム|ボーナス|ホール|イベント|オープン|リニューアル|トップ|データ|グラフ|ユーザー|アカウント"
    "|ポスト|ライター|ゲスト|スタッフ|ピーク|ラッシュ|フリーズ|コンプリート|ハマ|ヤメ|スタート|クリスマス"
    "|ラインナップ|ランキング|エリア|チェック|メモ|コメント|レポート|ベース|ペース|スルー|リセット|ゾーン|モード"
    "|トロフィー|エンディング|ツラヌキ|ビッグ|レギュラー|サイト|ケース|全体|合計|新台|導入"
)
_ORDINARY = re.compile(
    "[枚数率額計得資収果台均最総差玉転店日時者報告稿朝昼夜夕午前後中間]"
    f"|[系設定実投稼合全部分目的量金費勝負追加入替撃客席島位同他]|{_OF_THE_TRADE.pattern}"
)


def known_machines(text: str) -> frozenset[str]:
    return frozenset(machine for name in _KNOWN.findall(text) for machine in _MACHINES_OF[name])


def unlisted_machine(lead: str) -> str:
    """The word just before a figure, if it looks like a machine's name."""
    shaped = _SHAPED_LIKE_ONE.search(_OTHER_FIGURES.sub("", lead[-50:]))
    name = (shaped["titled"] or shaped["katakana"] or shaped["kanji"]) if shaped else ""
    return "" if _ORDINARY.search(name) else name


def is_a_hall_word(name: str) -> bool:
    """A machine, or a word of the trade, and so no place's name."""
    return bool(_KNOWN.search(name) or _OF_THE_TRADE.search(name))
