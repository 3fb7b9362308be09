"""Whether a text asserts a phrase, or denies, asks, supposes or merely reports it."""

import re

from hall_toolkit.checks.reading.plain import LINK
from hall_toolkit.checks.reading.sentences import Sentence

_REACH = 90
_ASIDE = re.compile(rf"\([^()]*+\)|{LINK}|[\]」』 ]")
_CLAUSE_END = re.compile(
    r"(?:[すたんるい]が|けれど|けど|ものの|ので(?!しょ|す|は)|ため|一方|に対し)|(?:あり|おり|ており)(?!ませ|得|え)"
    r"|(?<![はもを人名台枚円番分時」0-9])(?<!について)(?<!として)、|(?<=[人名台枚円番分半%0-9])で(?![はもあしすの])|。"
)
_NOT = "(?:な[いくかさ]|ません|ず)"
_SO = r"(?:で(?!なくな)|じゃ)[はも]?(?:な[いくかさ]|ありません|ございません)(?!(?:の|でしょう|だろう)?か(?!っ|ら))"
_LISTED = r"(?:(?:[、・や]|とか|または)?「?(?:約?[0-9][0-9,]*+[人名台枚円番]|設定[1-6]|全[4-6]|高設定)){0,3}"
_DENIED_AT_ONCE = re.compile(
    rf"{_LISTED}(?:など|なんか|説)?(?:{_SO}"
    r"|(?:に|まで|を)?[はもに]?(?:遠く|とても|到底|わずかに)?"
    r"(?:届|達し|満た|及|至|[超越]え|[上下]回|い[かき]|行[かき]|集ま|来|出|い|な[らりっ]"
    r"|入[らりっ]|使われ|確認(?:でき|され))"
    rf"[かきばびらりっ]?(?:て[はも]?(?:い|おら|おり)?)?{_NOT}"
    r"|(?:というの|っての|と[のい]う?(?:数字|情報|話|投稿|記載|噂))?[はが]"
    r"(?:誤|間違|デマ|嘘|ウソ|見間違|打ち間違|事実では)"
    r"|[はも](?:な[いくかさ]|無[いく]|ありません))"
)
_DOUBTED = re.compile(
    r"(?!.*(?:しか|以外|ほか|他に|違い|矛盾|異論|変わ|訂正|だけ|のみ|少なく|珍しく|本人|正確|正し|確定))[^、]{0,20}?"
    r"(?:とい[うっ]|との|とする|とした|と[はも]|と(?:書|明記|投稿|報告|断定|確認|判断|言|い|述|伝|示)"
    r"|を(?:示|裏付|確認|伝|報|意味|保証|断定)"
    r"|に(?:関|つい|触|言及|該当|一致)"
    r"|の(?:投稿|報告|情報|記載|記述|根拠|証拠|裏付|告知|発表|話|噂|事実|可能性|確証|数字)|こと|[たるの]か)"
    r".*?(?:(?:見つか|見つけられ|見当た|見られ|でき|され|取れ|とれ|得られ|[分わ]か|[言い]え|[言い]い?切れ|限"
    r"|存在し|な|し|含まれ|出て[きこ]|載っ)"
    rf"[らり]?(?:て[はも]?(?:い|おら|おり)?)?{_NOT}"
    r"|(?<!で)[はもが]、?(?:[^、]{0,12}に[はも])?(?:ありません|な[いくかし]|無[いくし])|不明|未確認|0件|ゼロ|皆無)"
)
_ASKED = re.compile(
    r"^の有無|^(?:だった|な)?の?か(?:は|を|につい)|^という(?:数字|情報|話)は.*(?:かも|可能性)"
    r"|^[^、]{0,20}(?:かどうか|か否か|[たるの]かは)"
    r"|(?:とい[うっ]た?|との|について)の?(?:ご質問|お尋ね|質問|前提|ご認識|お話)"
    r"|^[^、]{0,12}(?:で|を含む[^、]{0,6}|を|でも)(?:検索|絞|探)"
)
_ENDS_IN_A_QUESTION = re.compile(
    r"(?: |[^ 、。!]{0,18}?)!?(?:(?<!ではない)(?:ですか|ますか|しょうか|のか|たか|かな|っけ)(?:[。」\n ]|$)"
    r"|(?<!ではないか)(?<!!)\?)"
)
_SUPPOSED = re.compile(
    r"(?:を?[超越]え|に達し|だっ|であ|い|おっ|来|行っ|いっ|集まっ)?(?:てい?)?"
    r"(?:なら(?![なずびんぶ])|たら(?!し)|れば|の場合|だ?とす(?:れば|ると|るなら)|と仮定)"
)
_NOT_OURS = re.compile(
    r"(?:ご質問|お尋ね|ご指摘|お問い合わせ|おっしゃる)(?:の|にある|にあった)?[^、。はが]{0,12}$"
    r"|(?:仮に|もし)[^、。]{0,20}$"
)
_REPORTED_AFTER = re.compile(
    r"との|(?<!こ)とい[うっ][^、。]{0,8}?"
    r"(?:投稿|声|噂|うわさ|報告|話|情報|見方|意見|感想|書き込み|ポスト|指摘|推測|予想|主張|内容|もの)"
    r"|と[はも]?、?[^、。]{0,20}?(?:投稿|報告|ポスト|コメント|発言|主張|推測|予想|指摘|紹介|評|説明|記載|噂)"
    r"(?:し|され|する|が|。|$)"
    r"|と[はも]?(?:書|述べ|して(?:い|お)|され|する|話|言(?:[わい]|っ(?!て[いよ良]い|ても))|語|伝え|つぶや|呟|あり|記|見て|みて|見る|みる"
    r"|見立|感じ|振り返|推し)"
    r"|と、?@|と(?:いう|いいます)(?:。|$)|[だたるい]そう|らしい|らしく|噂|うわさ|伝聞"
    r"|^説|[だたるい]って(?:さ|よ|。|$)"
    r"|(?:投稿|声|報告|書き込み|ポスト|言及|感想)(?:[がもはをで]|[あ有]り|$|。)|(?:投稿者|本人|個人)の"
    r"|を(?:指摘|報告|投稿|主張|推測|予想|示唆し|伝え|挙げ|疑っ)|(?:という|って)(?:人|客)|目撃|情報[がも]あ"
)
_REPORTED_BEFORE = re.compile(
    r"によ(?:ると|れば|りますと)|いわく|曰く|(?:投稿|ポスト|要約|報告)(?:で[はも]|には|:|内容)|噂|うわさ|伝聞"
    r"|の声|の(?:見立て|話)では|@\w++[^、。@(]{0,4}(?:\([^()]{0,20}\))? ?:"
)
_OWN_VOICE = re.compile(r"[すた]が、|実際[には]|つまり|したがって|ので、|(?:おり|あり|で)、(?=[^、]*[稿声告]も)")


class Stance:
    """Of the phrase at `start:end`."""

    def __init__(self, text: str, start: int, end: int, sentence: Sentence) -> None:
        self.before = text[max(sentence.start, start - _REACH) : start]
        self._as_written = text[end : min(sentence.end, end + 2 * _REACH)].lstrip("」』")
        self.after = _ASIDE.sub("", self._as_written)[:_REACH].strip()
        stop = _CLAUSE_END.search(f"{text[end - 1]}{self.after}", 1)
        self.clause = self.after[: stop.start()] if stop else self.after

    @property
    def is_denied(self) -> bool:
        return bool(_DENIED_AT_ONCE.match(self.after))

    @property
    def is_asked(self) -> bool:
        question = _ENDS_IN_A_QUESTION.match(self._as_written)
        if question and len(question[0].strip("。」\n ")) <= len(self.clause):
            return True
        return bool(_ASKED.search(self.clause) or _SUPPOSED.match(self.after) or _NOT_OURS.search(self.before))

    @property
    def is_asserted(self) -> bool:
        return not (self.is_denied or self.is_asked or _DOUBTED.match(self.clause))

    @property
    def is_reported(self) -> bool:
        """Given as someone's word."""
        after, before = _OWN_VOICE.split(self.after)[0], _OWN_VOICE.split(self.before)[-1]
        return bool(_REPORTED_AFTER.search(after) or _REPORTED_BEFORE.search(before))
