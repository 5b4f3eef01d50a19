"""Find names in scripts that have no capitals, by cues and by lists."""

import re
from collections.abc import Iterator

from das._identifiers.draft import Draft, Stretch
from das._identifiers.gazetteer import folded, gazetteer
from das._identifiers.lexicon import lexicon

_HAN = "[\u4e00-\u9fff]"
_SURNAME = (
    "(?:欧阳|歐陽|司马|诸葛|上官|[王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅高郑鄭梁谢謝宋唐许許韩韓"
    "冯馮邓鄧曹彭曾肖萧蕭田董袁潘于蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁任沈姚卢盧姜崔钟鍾谭陆汪范金石廖贾夏韦傅方白邹孟熊秦"
    "邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤温康施柯洪赖庄柳乔文安易常颜倪俞章鲁葛伍岳聂欧詹])"
)
# Grammatical characters, which end a given name.
_GIVEN = f"(?:(?![的了是在和与跟说們们也都就很不这那我你他她们把被给对讲吗呢吧啊老同教]){_HAN})"
_CHINESE_TITLE = (
    "老师|老師|教授|先生|女士|小姐|同学|同學|博士|医生|醫生|经理|經理|主任|院长|校长|助教|师傅"
)
_CHINESE_CUES = (
    re.compile(
        rf"(?:我叫|名叫|名字是|名字叫|姓名[:是]?|联系人:?|署名:?) ?({_SURNAME}?{_GIVEN}{{1,2}}{_GIVEN}?)"
    ),
    re.compile(
        rf"(?:我是(?:{_HAN}{{1,10}}?的)?|联系|感谢|谢谢|请问|[找问和跟与给]|{_CHINESE_TITLE}|同事|导师|朋友|[-—])"
        rf"(?=({_SURNAME}{_GIVEN}{{1,2}}))"
    ),
    re.compile(rf"(?=({_SURNAME}{_GIVEN}{{0,2}}?)(?:{_CHINESE_TITLE}))"),
    re.compile(rf"(?=({_SURNAME}{_GIVEN}{{1,2}}?)(?:说|认为|告诉|表示|觉得|讲|负责))"),
    re.compile(rf"(?<!{_HAN})({_SURNAME}{_GIVEN}{{1,2}})(?!{_HAN})"),
)
_JAPANESE = re.compile(
    rf"(?:(?<!{_HAN})(?![昨今明先本]日)|(?<=[昨今明先本]日))((?![皆客奥神同模仕多])[\u4e00-\u9fff々]{{1,5}}?|[\u30a1-\u30fc]{{2,14}})"
    r"(?:さん|さま|様|先生|教授|氏|くん|ちゃん|部長|課長|と申します|といいます)"
)
_KANA = re.compile("[\u3041-\u30fa]")
_KANJI_RUN = re.compile(rf"{_HAN}{{2,6}}+")
_KOREAN = re.compile(
    r"(?<![가-힣])([김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남][가-힣]{2})"
    r"(?: ?(?:씨|님|교수|선생|박사|과장|팀장)|입니다|이라고|라고 합니다)"
)
_SPACED_WORD = "[\u05d0-\u05ea\u0620-\u065f\u066e-\u06d3\u0900-\u0963\u0971-\u0dff\u10d0-\u10ff]++"
_SPACED = re.compile(_SPACED_WORD)
_SPACED_CUE = re.compile(
    r"(?<!\w)[وולשה]?(?:اسمي|الدكتورة?|الأستاذة?|السيدة?|دکتر|آقای|خانم|שמי"
    r"|ד[\"״]ר|פרופ['\u05f3]|मेरा नाम|श्रीमती|श्री|डॉ\.?) "
    rf"({_SPACED_WORD})(?: ({_SPACED_WORD}))?"
)
_THAI_CUE = re.compile(
    "(?:ผมชื่อ|ฉันชื่อ|นางสาว|ดร\\.) ?([\u0e01-\u0e4e]{2,14}(?: [\u0e01-\u0e4e]{2,16})?)"
)
# A Chinese word that is this frequent, such as 高兴, only looks like a name.
_COMMON = 3.3
_EVERYDAY = 5.0
_AFTER_GIVEN_NAME = 4.4
_GRAMMATICAL = 6.4


def caseless_names(draft: Draft) -> Iterator[Stretch]:
    """Find Chinese, Japanese, Korean, Arabic, Hebrew, Indic and Thai names."""
    text = draft.text
    if not draft.has_caseless_letters:
        return
    for pattern in (_KOREAN, _THAI_CUE):
        yield from (match.span(1) for match in pattern.finditer(text))
    yield from _after_spaced_cues(text)
    yield from _listed_pairs(text)
    if _KANA.search(text):
        yield from (match.span(1) for match in _JAPANESE.finditer(text))
        yield from _listed_japanese(text)
    elif re.search(_HAN, text):
        for pattern in _CHINESE_CUES:
            for match in pattern.finditer(text):
                if pattern is _CHINESE_CUES[0] or not _is_chinese_word(text, *match.span(1)):
                    yield match.span(1)


def _after_spaced_cues(text: str) -> Iterator[Stretch]:
    """Find up to two words after a title, but not the rest of "the teacher did not come"."""
    for match in _SPACED_CUE.finditer(text):
        if _could_be_name(match[1], _EVERYDAY):
            has_second = match[2] and _could_be_name(match[2], _AFTER_GIVEN_NAME)
            yield match.start(1), match.end(2 if has_second else 1)


def _could_be_name(word: str, too_frequent: float) -> bool:
    languages = ("he",) if word < "\u0600" else ("ar", "fa") if word < "\u0900" else ("hi",)
    frequency = max(lexicon(code, brief=True).frequency(word) for code in languages)
    is_listed = folded(word) in gazetteer().given or folded(word) in gazetteer().family
    return frequency < (_GRAMMATICAL if is_listed else too_frequent)


def _is_chinese_word(text: str, start: int, end: int) -> bool:
    """Say whether the supposed surname is part of a word, with the character before or after it."""
    frequency = lexicon("zh").frequency
    if text[start + 1 : end] in gazetteer().given and frequency(text[start:end]) < 4.3:
        return False
    pairs = [text[start : start + 2], text[start - 1 : start + 1] if start else ""]
    return any(frequency(pair) >= (_COMMON + 0.7 * index) for index, pair in enumerate(pairs))


def _listed_japanese(text: str) -> Iterator[Stretch]:
    for match in _KANJI_RUN.finditer(text):
        if match[0][:2] in gazetteer().family or match[0][:3] in gazetteer().family:
            yield match.span()


def _listed_pairs(text: str) -> Iterator[Stretch]:
    """Find a listed given name that another listed name follows."""
    lists = gazetteer()
    for first in _SPACED.finditer(text):
        second = _SPACED.match(text, first.end() + 1) if folded(first[0]) in lists.given else None
        if second and (folded(second[0]) in lists.family or folded(second[0]) in lists.given):
            yield first.start(), second.end()
