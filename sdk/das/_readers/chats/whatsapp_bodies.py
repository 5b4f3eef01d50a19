"""Parts what a sender typed from what WhatsApp wrote into their message."""

import re

from das._readers.chats.messages import DELETED, FORWARDED, MEDIA, NOTICE

#: The invisible marks of direction that WhatsApp puts around names, dates and its own words.
MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufeff"

# Android does not mark these, so they are known by their words, in lower case.
_DELETED = re.compile(
    r"this message was deleted(?: by .+)?|you deleted this message(?: as admin)?|message deleted"
    r"|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht"
    r"|se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado"
    r"|ce message a été supprimé|vous avez supprimé ce message"
    r"|(?:es[st]a )?mensagem (?:foi )?apagada|você apagou es[st]a mensagem"
    r"|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    r"|dit bericht is verwijderd|(?:je|u) hebt dit bericht verwijderd"
    r"|(?:данное|это) сообщение (?:было )?удалено|вы удалили (?:данное|это) сообщение"
    r"|bu mesaj silindi|bu mesaj\u0131 sildiniz|pesan ini (?:telah )?dihapus|anda menghapus pesan ini"
    r"|ta wiadomość została usunięta|تم حذف هذه الرسالة|لقد حذفت هذه الرسالة"
)  # fmt: skip
_NOTICE = re.compile(
    r"missed (?:group )?(?:voice|video) call|verpasster (?:sprach|video)anruf"
    r"|(?:video)?llamada(?: de voz)? perdida|appel (?:vocal|vidéo) manqué"
    r"|(?:chamada|ligação) de (?:voz|vídeo) perdida|live location shared|live-standort wird geteilt"
    r"|waiting for this message(?:\. this may take a while)?|null"
    r"|messages (?:and calls are|to this \w+ are now secured with) end-to-end encrypt.+"
    r"|[\w ]{1,20}: https://maps\.google\.com/\?q=\S+"
)
_POLL = re.compile(r"\w+ ?:\n(?:.+\n)+?\w+ ?: .+ \(\d+ \w+\)(?:\n|$)")
_ATTACHED = (
    "file attached|datei angehängt|archivo adjunto|fichier joint|arquivo anexado|ficheiro anexado"
    "|file allegato|bestand bijgevoegd|файл добавлен|dosya ekli|file terlampir"
)
# A caption may follow on the next line.
_MEDIA_LINE = re.compile(
    r"<(?=[^\W\d])(?![a-z]+>)[^<>=]{2,200}>"
    r"|(?:image|video(?: note)?|audio|sticker|gif|contact card|(?:.+\.\w+ .*)?document) omitted"
    rf"|(?:\w+-\d{{8}}-WA\d+\.\w* \([^()]+\)|(?P<file>.+\.\w+) \((?:{_ATTACHED})\))",
    re.IGNORECASE,
)
_MARKED_FILE = re.compile(r"\u200e(?P<file>.+\.\w+) \([^()]+\)")
_FILE_NAME = re.compile(r".+\.(?:\w{2,5} • .*|pdf|docx?|xlsx?|pptx?|txt|csv|zip)")
_EDITED = re.compile(
    r"(?:\u200e<[^<>\n]{1,200}>|<[^<>\n]{0,40}(?:edited|bearbeitet|edit[óa]|modifi[éc]|bewerkt"
    r"|изменено|düzenlendi|diedit)[^<>\n]{0,20}>)\Z",
    re.IGNORECASE,
)
_FORWARD = re.compile(r"\[Forwarded(?: many times)?\]|Forwarded(?: many times)?\n")
# Messages that are copied from a chat come with their time and sender.
_PASTED = re.compile(
    rf"^[{MARKS}]*\[(?=[^\]\n]{{0,30}}\d[:.]\d\d)[^\]\n]{{0,20}}\d[-/.]\d[^\]\n]{{0,25}}\] [^:\n]{{1,100}}: ",
    re.MULTILINE,
)
_MENTION = re.compile(r"@\u2068([^\u2069\n]{1,100})\u2069")
_LONGEST_NOTICE = 400


def typed_text(body: str, *, is_iphone: bool, has_media: bool) -> tuple[str, str]:
    """Return what the sender typed, or else the reason why the message is passed over.

    The iPhone puts U+200E before its own words in any language, and before a line that `has_media`.
    """
    text = body.rstrip()
    plain = text.strip(MARKS)
    if _FORWARD.match(plain):
        return "", FORWARDED
    if len(plain) < _LONGEST_NOTICE:
        words = plain.lower().removesuffix(".")
        if _DELETED.fullmatch(words):
            return "", DELETED
        if _NOTICE.fullmatch(words):
            return "", NOTICE
    if _POLL.match(plain[: 10 * _LONGEST_NOTICE].replace("\u200e", "")):
        return "", "poll"
    caption = _without_media(text)
    if caption == text and is_iphone and re.match(r"\u200e[^@]", text):
        return "", MEDIA if has_media else NOTICE
    text = _without_endings(caption, is_iphone and has_media)
    if pasted := _PASTED.search(text):
        text = text[: pasted.start()]
    text = _MENTION.sub(r"@\1", text).strip(MARKS)
    return (text, "") if text.strip() else ("", FORWARDED if pasted else MEDIA)


def _without_media(text: str) -> str:
    first, _, rest = text.partition("\n")
    if len(first) > _LONGEST_NOTICE:
        return text
    media = _MEDIA_LINE.fullmatch(first.strip(MARKS)) or _MARKED_FILE.fullmatch(first)
    if media is None:
        return text
    # A document's name stands in the place of its caption.
    name = media["file"] or ""
    return (
        "" if rest in (name, name.rpartition(".")[0]) or re.fullmatch(r"\S+\.pdf", rest) else rest
    )


def _without_endings(text: str, has_media: bool) -> str:
    """Remove the note that a message was edited, and the one after a caption on the iPhone."""
    start = max(0, len(text) - _LONGEST_NOTICE)
    if edited := _EDITED.search(text, start):
        text = text[: edited.start()].rstrip()
    if not has_media:
        return text
    if (mark := text.rfind("\u200e", start)) >= 0:
        text = text[:mark].rstrip()
    return "" if len(text) < _LONGEST_NOTICE and _FILE_NAME.fullmatch(text.rstrip("• ")) else text
