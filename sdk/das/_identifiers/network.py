"""Recognisers of mail addresses, web addresses, handles and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator
from functools import cache

from das._identifiers.draft import MARKS, Draft, Stretch
from das._identifiers.vocabulary import FUNCTION_WORDS, LINKING_WORDS, words

# Letters of the scripts that put spaces between words. An address ends where Chinese begins.
_LETTER = r"A-Za-z0-9\u00c0-\u024f\u0370-\u052f\u1e00-\u1eff"
_HOST_PART = rf"[{_LETTER}][{_LETTER}_-]{{0,62}}+"
_LOCAL = rf"(?<![{_LETTER}])(?:mailto:)?[{_LETTER}][{_LETTER}._+%'&*-]{{0,63}}+"
_BRACKETED_DOT = r" ?[\[({<] ?(?:dot|punkt|point|punto|\.) ?[\])}>] ?"
_DOT = rf"(?:\.|{_BRACKETED_DOT}|[ _-](?:dot|punkt|point|punto)[ _-]| \. |点)"
_EMAIL = re.compile(
    rf"(?:{_LOCAL}|\"[\w .]{{1,40}}\"|(?<!\w)\w{{1,12}}+|\{{[\w., ]{{1,120}}+\}})"
    rf"@{_HOST_PART}(?:\.{_HOST_PART}){{1,8}}"
)
_UNSPACED_LEAD = re.compile(rf"[^\W{_LETTER}]+(?=[{_LETTER}])")
_SHORT_EMAIL = re.compile(rf"{_LOCAL}@[A-Za-z]{{3}}{_HOST_PART}")
_SPELT_EMAIL = re.compile(
    rf"(?P<local>{_LOCAL}(?:(?:{_BRACKETED_DOT}| dot | underscore | \. ){_HOST_PART}){{0,3}})"
    r"(?P<at> ?[\[({<] ?(?:at|@|ät) ?[\])}>] ?| ?@ ?\n?| (?:at|arobase|arroba) | -at- |#)"
    rf"(?P<host>{_HOST_PART}(?:{_DOT}{_HOST_PART}){{1,5}}|(?:gmail|hotmail|yahoo|outlook)\b(?: com\b)?)",
    re.IGNORECASE,
)
_JOINED_EMAIL = re.compile(
    r"(?<![\w.-])[\w.-]{1,64}?([_-])at\1[a-z0-9_-]{1,40}?"
    r"(?:(?:\1dot\1[a-z]{2,6}){1,2}|\.(?:com|org|net|edu|co\.uk|de))\b"
)
_AT = re.compile(r"[\[({<_#-](?: ?[aä]t ?[\])}>_-]|(?<=#)\w{2,20}\.c)")
_AT_DOMAIN = re.compile(r" at [\w-]{1,63}+(?:\.\w| \. | ?[\[({<]| p[ou])")
_MAIL_HOSTS = words("dot gmail hotmail yahoo outlook punkt")

_MAIL_CUES = _MAIL_HOSTS | {"arobase", "arroba"}

_PATH = rf"[{_LETTER}!#-&(-;=?@\\^_~+{MARKS['email']}]"
_URL = re.compile(
    rf"(?:(?<![a-z])(?:h[tx]{{2}}ps?|s?ftp|ssh|git|file|s3|smb|wss?)://|https?://|(?<![a-z])www\d?\.(?=\w)"
    rf"|(?<={MARKS['email']}):(?=[\w.~-]{{0,40}}/\w)"  # The path of git@example.org:name/tool.
    rf"|\bdoi: ?(?=10)|(?<![\d.])(?=10\.\d{{4,5}}/[\w(]{{2}})|\barxiv(?: preprint)?[: ]{{1,2}}(?=\d{{4}}\.))"
    rf"(?:(?<=/)[^\W{_LETTER}]{{1,60}}+|\[\.\]|{_PATH})++",
    re.IGNORECASE,
)
_DOMAIN = re.compile(
    rf"(?<![{_LETTER}_@-])(?P<host>{_HOST_PART}(?:(?:\.|{_BRACKETED_DOT}| dot ){_HOST_PART}){{1,8}})"
    rf"(?P<path>(?::\d{{2,5}})?/{_PATH}*+)?"
)
_INNER_DOT = re.compile(r"\.(?:(?<=\w\.)[^\W\d]{2}|(?<=[\[({]\.))")
_SURE_ENDINGS = words("com org net edu gov mil io info biz example invalid")
_LIKELY_ENDINGS = words(
    "dev app blog xyz site online tech page social cloud wiki me ai us it in be"
)
_FILE_ENDINGS = words("py sh md rs pl cc so ps pm ml mk gz rb tf pt mm am id do to is as at no my")
_NOT_HOSTS = words(
    "asp.net vb.net ado.net system.io java.io java.net scipy.io self.net logger.info"
)

_USER = rf"[{_LETTER}_](?:[{_LETTER}_.-]{{0,38}}[{_LETTER}_])?"
_AT_HANDLE = re.compile(
    rf"(?<![{_LETTER}_@])@(?=\d*+[^\W\d]|\d{{5}})(?:{_USER}|\w{{2,4}})(?![{_LETTER}_(])"
)
_CODE_WORDS = words("""
    param params return returns override property staticmethod classmethod dataclass media import
    test deprecated throws echo all here everyone channel home work pytest.fixture""")
_TIME_OR_PRICE = re.compile(r"@[\d.-]+(?:[ap]m|k|hz|khz|ghz|fps|v)?", re.IGNORECASE)
_IN_PATH = re.compile(
    rf"(?<![\w/])(?P<a>/?u/(?=\w{{3}}){_USER})"
    rf"|[/\\](?:home|users?|u|profiles?|members?|people|documents and settings)[/\\]{{1,2}}"
    rf"(?P<b>{_USER}(?: {_USER}(?=\\))?)"
    rf"|(?<![\w~])~(?P<c>[a-z]{_USER})(?=/)|(?<![\w-])(?P<d>[a-z]{_USER}#\d{{4}})\b",
    re.IGNORECASE,
)
_PATH_SIGN = re.compile(r"[/\\#](?:(?<=u/)|[hu]|pro|mem|peo|doc|\d{4})|~[a-z]")
_OWNER = r"(?:user|author|owner|login|nick|screen|handle|sender|creator|member|mention|poster)"
_IN_ATTRIBUTE = re.compile(
    rf"""(?:\[(?:quote|user|mention)=|(?<![a-z]){_OWNER}(?:[_-]?(?:name|id))?_{{0,2}}["']? ?[=:] ?(?=["'])"""
    rf"""|data-name=)["']?(?P<a>[^"'\[\],;<>\n]{{1,60}}+)"""
    rf"|(?<![a-z])(?:user(?:_?name|_?id)?|login|author)=(?P<b>{_USER})|\[\[user:(?P<c>{_USER})",
    re.IGNORECASE,
)
_ACCOUNT_WORDS = words("""
    username handle login nickname screenname gamertag userid alias netid user twitter instagram insta
    skype discord telegram snapchat github gitlab reddit tiktok wechat linkedin facebook mastodon
    author signal steam aim msn icq screen account xbox psn twitch venmo paypal posted todo fixme
    benutzername pseudo usuario ник логин""")
_ALSO_PLAIN_WORDS = words(
    "handle signal steam aim screen account author posted todo fixme pseudo xbox"
)
_AFTER_CUE = re.compile(
    rf"\b(?P<cue>{'|'.join(sorted(_ACCOUNT_WORDS))})(?P<noun> (?:user ?name|name|handle|id|tag))?"
    rf"(?P<link> ?[:=] ?| is:? | was | (?:me )?a[st] | by |,? i'm |\(| )[\"'`]?(?P<user>(?:live:)?{_USER})",
    re.IGNORECASE,
)
_SITES = (
    "twitter|instagram|discord|telegram|github|gitlab|reddit|tiktok|mastodon|steam|twitch|skype"
)
_ON_A_SITE = re.compile(
    rf"\b(?:i'm|i am|as|me at|follow|add) (?!me )({_USER}) on (?:{_SITES})\b"
    rf"|\bme on (?:{_SITES})(?:,| -) ({_USER})"
)
_CHINESE_ACCOUNT = re.compile(
    r"(?:微信|QQ|微博|用户名|账号)号?[是为:]? ?([A-Za-z][A-Za-z0-9_-]{3,30})"
)

_IPV4 = re.compile(r"(?<![0-9.])(?:\d{1,3}(?:\.|\[\.\])){3}\d{1,3}(?!\.?\d)(?::\d{2,5}\b)?")
_IPV6 = re.compile(r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{0,4}(?![0-9A-Za-z])")
_MAC = re.compile(r"\b[0-9A-Fa-f]{2}([:-])(?:[0-9A-Fa-f]{2}\1){4}[0-9A-Fa-f]{2}\b")
_HEX_GROUPS = re.compile(r":[0-9A-Fa-f]{0,4}:|-[0-9A-Fa-f]{2}-[0-9A-Fa-f]{2}-")
_VERSION_CUE = re.compile(r"(?:\bv|version|ver\.|build|release|firmware|section|driver|§) ?$", re.I)


def emails(draft: Draft) -> Iterator[Stretch]:
    """Find mail addresses as they are usually written."""
    if "@" not in draft.text:
        return
    for match in _EMAIL.finditer(draft.text):
        if match[0].rpartition(".")[2][0].isalpha() or match[0].count(".") >= 3:
            lead = _UNSPACED_LEAD.match(match[0].partition("@")[0])
            yield match.start() + (lead.end() if lead else 0), match.end()


def disguised_emails(draft: Draft) -> Iterator[Stretch]:
    """Find mail addresses such as "name at example dot org", and ones that lack their ending."""
    text = draft.text
    plain_at = "at" in draft.words and _AT_DOMAIN.search(draft.lower)
    if plain_at or "@" in text or draft.words & _MAIL_CUES or _AT.search(draft.lower):
        for match in _SPELT_EMAIL.finditer(text):
            if _is_spelt_email(match, draft):
                yield match.span()
    if "_at_" in draft.lower or "-at-" in draft.lower:
        yield from (match.span() for match in _JOINED_EMAIL.finditer(draft.lower))
    if "@" in text:
        yield from (match.span() for match in _SHORT_EMAIL.finditer(text))


def _is_spelt_email(match: re.Match[str], draft: Draft) -> bool:
    parts = re.findall(r"\w+", match["host"].lower())
    known_host = parts[0] in _MAIL_HOSTS
    if not known_host and parts[-1] not in _endings():
        return False
    if match["at"].strip().lower() != "at" or match["at"] == " AT " or "dot" in parts:
        return parts[0] not in LINKING_WORDS
    # "Look at example.org" has the same shape. What comes before the "at" must be no word.
    local = match["local"]
    sure = known_host or parts[-1] in _SURE_ENDINGS or len(parts[-1]) == 2
    return sure and (not local.isalpha() or draft.lexicon[local].namelike) and "'" not in local


def urls(draft: Draft) -> Iterator[Stretch]:
    """Find web addresses that announce themselves, DOIs and arXiv ids."""
    if any(sign in draft.lower for sign in ("://", "www", "10.", "arxiv", MARKS["email"] + ":")):
        yield from (_trimmed(match) for match in _URL.finditer(draft.text))


def domains(draft: Draft) -> Iterator[Stretch]:
    """Find web addresses with no scheme, but not file names, code or a missing space."""
    if "dot" in draft.words or _INNER_DOT.search(draft.text):
        for match in _DOMAIN.finditer(draft.text):
            if _is_domain(match, draft):
                yield _trimmed(match)


def _is_domain(match: re.Match[str], draft: Draft) -> bool:
    host = match["host"]
    parts = [part for part in re.findall(r"[\w-]+", host) if part != "dot"]
    if len(parts) < 2 or host.lower() in _NOT_HOSTS or draft.text.startswith("(", match.end()):
        return False
    name, ending = parts[-2:]
    if ending.lower() in _SURE_ENDINGS:
        return " " not in host or name.lower() not in LINKING_WORDS | FUNCTION_WORDS
    is_short_link = bool(match["path"]) and ending in ("me", "co")
    if ending not in _endings() or (len(name) < 2 and not is_short_link) or name.isdigit():
        return False
    if match["path"] or (len(ending) == 2 and name in ("co", "ac", "com", "org", "edu", "gov")):
        return True
    if ending in _FILE_ENDINGS or (len(ending) > 2 and ending not in _LIKELY_ENDINGS):
        return False
    is_word = ending in _LIKELY_ENDINGS or draft.lexicon.frequency(ending) > 5.5
    return not is_word or "-" in name or draft.lexicon[name].namelike


@cache
def _endings() -> frozenset[str]:
    from linkify_it.tlds import TLDS

    return frozenset(ending.lower() for ending in TLDS) | _SURE_ENDINGS | {"test", "local"}


def _trimmed(match: re.Match[str]) -> Stretch:
    """Give a link's stretch without the punctuation of the sentence around it."""
    link = match[0].rstrip(".,;:!?*)")
    closes_own_bracket = link.count("(") > link.count(")") and match[0][len(link) :][:1] == ")"
    return match.start(), match.start() + len(link) + closes_own_bracket


def handles(draft: Draft) -> Iterator[Stretch]:
    """Find user names by their mark, or by their place in a path or in a tag."""
    text = draft.text
    if "@" in text:
        for match in _AT_HANDLE.finditer(text):
            if match[0][1:].lower() not in _CODE_WORDS and not _TIME_OR_PRICE.fullmatch(match[0]):
                yield match.span()
    patterns = [_IN_PATH] if _PATH_SIGN.search(draft.lower) else []
    patterns += [_IN_ATTRIBUTE] if any(sign in text for sign in ("=", '":', "':", "[[")) else []
    patterns += [_CHINESE_ACCOUNT] if draft.has_caseless_letters else []
    for pattern in patterns:
        for match in pattern.finditer(text):
            if any(map(str.isalnum, match[match.lastindex or 0])):
                yield match.span(match.lastindex or 0)


def cued_handles(draft: Draft) -> Iterator[Stretch]:
    """Find user names beside words such as "my username is", "Skype:" or "on Twitter"."""
    for match in _ON_A_SITE.finditer(draft.lower) if draft.words & _ACCOUNT_WORDS else ():
        entry = draft.lexicon[match[match.lastindex or 0]]
        if entry.namelike and entry.frequency < 2.5:
            yield match.span(match.lastindex or 0)
    for match in draft.matches_at(_ACCOUNT_WORDS, _AFTER_CUE):
        user, entry = match["user"], draft.lexicon[match["user"]]
        announced = match["noun"] or match["cue"].lower() in ("username", "handle", "gamertag")
        odd = entry.namelike and entry.frequency < 2.5
        if match["cue"].lower() in ("author", "posted"):
            odd = odd and not user.istitle()  # With a capital it is a name.
        if match["link"] == " " and not match["noun"] and match["cue"].lower() in _ALSO_PLAIN_WORDS:
            continue
        if match["link"] == " " and not announced:
            odd = odd and entry.frequency < 2 and user.islower() and not entry.ordinary
        if len(user) > 2 and user[0].isalpha() and (odd or (announced and ":" in match["link"])):
            yield match.span("user")


def ip_addresses(draft: Draft) -> Iterator[Stretch]:
    """Find IPv4, IPv6 and hardware addresses, but not versions with four parts."""
    text = draft.text
    if not draft.most_digits:
        return
    for match in _IPV4.finditer(text) if draft.most_digits >= 4 else ():
        octets = [int(part) for part in re.findall(r"\d+", match[0])[:4]]
        is_version = _VERSION_CUE.search(text, max(0, match.start() - 10), match.start())
        if max(octets) < 256 and not is_version:
            yield match.span()
    if _HEX_GROUPS.search(text):
        yield from (match.span() for match in _IPV6.finditer(text) if _is_ipv6(match[0]))
        yield from (m.span() for m in _MAC.finditer(text) if re.search("[a-fA-F]", m[0]))


def _is_ipv6(candidate: str) -> bool:
    try:
        ipaddress.IPv6Address(candidate)
    except ValueError:
        return False
    # A slice such as `a[1::2]` is a valid address too.
    return bool(re.match(r"[0-9A-Fa-f]{4}:", candidate))
