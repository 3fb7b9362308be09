"""Whether a text asserts a phrase, or denies, asks, supposes or merely reports it."""

import re
from functools import cached_property

from hall_toolkit.japanese.plain import LINK
from hall_toolkit.japanese.rules import ANY_PHRASE, Rule
from hall_toolkit.japanese.sentences import Sentence

_REACH = 90
_ASIDE = re.compile(rf"\([^()]*+\)|{LINK}|[\]」』 ]")
_CLAUSE_END = re.compile(
    r"(?:[すたんるい]が|けれど|けど|ものの|ので(?!しょ|す|は)|ため|一方|に対し)|(?:あり|おり|ており)(?!ませ|得|え)"
    r"|(?<![はもを人名台枚円番分時」0-9])(?<!について)(?<!として)、|(?<=[人名台枚円番分半%0-9])で(?![はもあしすの])|。"
)
_REPORTED_AFTER = re.compile(
    "との|(?<!こ)とい[うっ][^、。]{0,8}?(?:投稿|声|噂|うわさ|報告|話|情報|見方|意見|感想|書き込み|ポスト|指摘|推測"
    "|予想|主張|内容|もの)|と[はも]?、?[^、。]{0,20}?(?:投稿|報告|ポスト|コメント|発言|主張|推測|予想|指摘|紹介|評"
    "|説明|記載|噂)(?:し|され|する|が|。|$)|と[はも]?(?:書|述べ|して(?:い|お)|され|する|話"
    "|言(?:[わい]|っ(?!て[いよ良]い|ても))|語|伝え|つぶや|呟|あり|記|見て|みて|見る|みる|見立|感じ|振り返|推し)"
    "|と、?@|と(?:いう|いいます)(?:。|$)|[だたるい]そう|らしい|らしく|噂|うわさ|伝聞|^説"
    "|[だたるい]って(?:さ|よ|。|$)|(?:投稿|声|報告|書き込み|ポスト|言及|感想)(?:[がもはをで]|[あ有]り|$|。)"
    "|(?:投稿者|本人|個人)の|を(?:指摘|報告|投稿|主張|推測|予想|示唆し|伝え|挙げ|疑っ)|(?:という|って)(?:人|客)|目撃"
    "|情報[がも]あ"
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

    @cached_property
    def rule(self) -> Rule | None:
        """The one by which it is not asserted."""
        places = {"before": self.before, "after": self.after, "clause": self.clause, "question": self._as_written}
        for rule in ANY_PHRASE:
            found = rule.find(places[rule.where])
            if found and (rule.where != "question" or len(found[0].strip("。」\n ")) <= len(self.clause)):
                return rule
        return None

    @property
    def is_denied(self) -> bool:
        return self.rule is not None and (self.rule.sense, self.rule.where) == ("denied", "after")

    @property
    def is_asserted(self) -> bool:
        return self.rule is None

    @property
    def is_reported(self) -> bool:
        """Given as someone's word."""
        after, before = _OWN_VOICE.split(self.after)[0], _OWN_VOICE.split(self.before)[-1]
        return bool(_REPORTED_AFTER.search(after) or _REPORTED_BEFORE.search(before))
