"""The exports of WhatsApp, Telegram and Meta give a text for each message, with its sender."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from das import read_corpus, read_text, stream_corpus
from das._readers.tables import json_values
from das.errors import InvalidInput
from tests.support.files import labels, read, texts, write, zipped

LRM = "\u200e"
RLM = "\u200f"
STAMPS = {
    "Britain": "03/02/2026, 09:14 - ",
    "United States": "2/3/26, 9:14\u202fAM - ",
    "Canada": "2026-02-03, 9:14 a.m. - ",
    "Quebec": "2026-02-03 09 h 14 - ",
    "Germany": "03.02.26, 09:14 - ",
    "Germany, 12 hours": "03.02.26, 9:14 vorm. - ",
    "France": "03/02/2026 à 09:14 - ",
    "Spain": "3/2/2026, 9:14 a.\u00a0m. - ",
    "Brazil": "03/02/2026 09:14 - ",
    "Netherlands": "03-02-2026 09:14 - ",
    "Finland": "3.2.2026 klo 9.14 - ",
    "Hungary": "2026. 02. 03. 9:14 - ",
    "Bulgaria": "3.02.26 \u0433., 9:14 ч. - ",
    "India": "03/02/26, 9:14 in the morning - ",
    "Korea": "2026. 2. 3. 오전 9:14 - ",
    "Taiwan": "2026/2/3 上午9:14 - ",
    "China": "2026年2月3日 09:14 - ",
    "Vietnam": "09:14, 03/02/2026 - ",
    "Egypt": f"{RLM}٣{RLM}/٢{RLM}/٢٠٢٦، ٩:٣٤ ص - ",
    "no-break spaces": "03/02/2026,\u00a009:14\u00a0-\u00a0",
    "named month": "3 Feb 2026, 09:14 - ",
    "iPhone": "[03/02/2026, 09:14:05] ",
    "iPhone, United States": "[2/3/26, 9:14:05\u202fAM] ",
    "iPhone, Finland": "[3.2.2026 klo 9.14.05] ",
    "iPhone, Taiwan": "[2026/2/3 上午9:14:05] ",
    "iPhone, Sweden": "[2026-02-03 09:14:05] ",
    "old iPhone": "2/3/16, 9:14:05 AM: ",
    "copied from the browser": "[09:14, 03/02/2026] ",
}
ANDROID = STAMPS["Britain"]
IPHONE = STAMPS["iPhone"]


def chat(*lines, stamp=ANDROID):
    return "".join(f"{stamp}{line}\n" for line in lines)


def said(dataset):
    return list(zip(labels(dataset), texts(dataset), strict=True))


@pytest.mark.parametrize("region", STAMPS)
def test_whatsapp_is_read_with_any_regions_dates(tmp_path, region):
    export = chat(
        "Ilse created the group",
        "Ilse Marr: Note: the gate is shut.\n\n12:30 - lunch: soup\nBring a key.",
        "\u202a+44\u00a07700\u00a0900\u2011123\u202c: Not today.",
        "~\u202fWim: Fine.",
        stamp=STAMPS[region],
    )
    dataset = read(tmp_path, {"a.txt": export.replace("\n", "\r\n")})
    assert said(dataset) == [
        ("Ilse Marr", "Note: the gate is shut.\n\n12:30 - lunch: soup\nBring a key."),
        ("+44 7700 900-123", "Not today."),
        ("Wim", "Fine."),
    ]
    assert dataset.skipped == {"notice of the chat app": 1}


@pytest.mark.parametrize(
    ("line", "kept", "reason"),
    [
        (f'{ANDROID}Ilse changed the subject from "A" to "B: C"', "", "notice"),
        (f"{ANDROID}Ilse: <Media omitted>", "", "without text"),
        (f"{ANDROID}Ilse: <Без медиафайлов>\nOur boat", "Our boat", ""),
        (f"{ANDROID}Ilse: IMG-20260203-WA0001.jpg (bifogad fil)\nOur boat", "Our boat", ""),
        (f"{ANDROID}Ilse: The plan.pdf (file attached)\nThe plan.pdf", "", "without text"),
        (f"{ANDROID}Ilse: Diese Nachricht wurde gelöscht.", "", "deleted"),
        (f"{ANDROID}Ilse: Missed voice call", "", "notice"),
        (f"{ANDROID}Ilse: location: https://maps.google.com/?q=1.5,2.5", "", "notice"),
        (f"{ANDROID}Ilse: POLL:\nWhen?\nOPTION: May (2 votes)\nOPTION: June (1 vote)", "", "poll"),
        (f"{ANDROID}Ilse: At six. <This message was edited>", "At six.", ""),
        (f"{ANDROID}Ilse: ", "", "without text"),
        (f"{ANDROID}Ilse: [Forwarded] Pass this on.", "", "forwarded"),
        (f"{ANDROID}Ilse: [1/2, 08:00] Wim: His words.\n[1/2, 08:01] Wim: More.", "", "forwarded"),
        (f"{ANDROID}Ilse: Look:\n[08:00, 01/02/2026] Wim: His words.", "Look:", ""),
        (f"{ANDROID}Ilse: Ask @\u2068Wim\u2069.", "Ask @Wim.", ""),
        (f"{IPHONE}Rowers: {LRM}Ilse lade till Wim", "", "notice"),
        (f"{LRM}{IPHONE}Ilse: {LRM}bild utesluten", "", "without text"),
        (f"{LRM}{IPHONE}Ilse: {LRM}<attached: 00000012-PHOTO.jpg>", "", "without text"),
        (f"{LRM}{IPHONE}Ilse: Our boat {LRM}image omitted", "Our boat", ""),
        (f"{LRM}{IPHONE}Ilse: plan.pdf • {LRM}3 Seiten {LRM}<Anhang: 01-plan.pdf>", "", "without"),
        (f"{LRM}{IPHONE}Ilse: plan.docx {LRM}Dokument weggelassen", "", "without text"),
        (f"{IPHONE}Ilse: At six. {LRM}<Meddelandet har redigerats>", "At six.", ""),
    ],
    ids=range(22),
)
def test_what_whatsapp_or_another_person_wrote_is_not_the_senders(tmp_path, line, kept, reason):
    first = chat("Wim: Hello.", stamp=IPHONE if IPHONE in line else ANDROID)
    dataset = read(tmp_path, {"a.txt": first + line})
    assert said(dataset)[1:] == ([("Ilse", kept)] if kept else [])
    assert [reason in one for one in dataset.skipped] == ([True] if reason else [])


@pytest.mark.parametrize(
    "typed",
    [
        "<3 you all>",
        "<sarcasm>",
        "Read plan.pdf (page 3)",
        "Forwarded it to the board.",
        "This message was deleted by mistake, so here it is again: " + "row " * 100 + "home",
        "Sign with <your own name>",
        "Agenda\n12.03.26, 18:00 - Place: the hall",
    ],
    ids=range(7),
)
def test_typed_words_that_resemble_whatsapps_stay(tmp_path, typed):
    assert texts(read(tmp_path, {"a.txt": chat(f"Ilse: {typed}")})) == [typed]


TYPED = st.text("ab :-/[]1\n😀é", min_size=1, max_size=20).map(lambda text: f"x{text}".rstrip())


@pytest.mark.slow
@settings(max_examples=30)
@given(
    st.sampled_from([*STAMPS.values()]),
    st.lists(st.tuples(st.sampled_from(["Ilse", 'Wim "Oars" Dekker']), TYPED), min_size=1),
)
def test_any_messages_survive_whatsapp(tmp_path_factory, stamp, messages):
    export = chat(*map(": ".join, messages), stamp=stamp)
    assert said(read(tmp_path_factory.getbasetemp(), {"chat.txt": export})) == messages


@pytest.mark.parametrize(
    "text",
    [
        chat("Woke early.", "Rowed to the weir.", "Note: buy rope."),
        "She wrote this on WhatsApp:\n" + chat("Ilse: The gate is shut.") + "I never answered.",
    ],
)
def test_a_diary_or_a_quoted_message_is_no_chat(tmp_path, text):
    assert texts(read(tmp_path, {"a.txt": text})) == [text.rstrip()]


def test_a_chat_is_read_from_its_zip_file_and_from_its_folder_without_the_files_sent(tmp_path):
    export = chat("Ilse: Grüß dich.", "Wim: Hello.")
    sent = {"00000012-plan.txt": "Somebody's plan."}
    forms = [
        {"a.zip": zipped({"_chat.txt": export} | sent)},
        {"iphone/_chat.txt": export, "iphone/00000012-plan.txt": "Somebody's plan."},
        {"WhatsApp Chat/WhatsApp Chat.txt": export, "WhatsApp Chat/plan.txt": "Somebody's plan."},
        {"a.txt.gz": gzip.compress(export.encode())},
    ]
    for number, files in enumerate(forms):
        assert said(read(tmp_path / str(number), files)) == [
            ("Ilse", "Grüß dich."),
            ("Wim", "Hello."),
        ]
    assert len(read(tmp_path, {"a.txt": export.encode("utf-16")}, encoding="utf-16")) == 2
    with pytest.raises(InvalidInput, match=r"Unpack a \.zip"):
        read(tmp_path, {"b.zip": zipped(sent)})


def test_one_senders_messages_can_be_read_beside_other_texts(tmp_path):
    files = {"a.txt": chat("Ilse Marr: One.", "Wim: Two."), "b.txt": "A post."}
    assert read(tmp_path, files).source.senders == 2
    dataset = read(tmp_path, files, sender="ilse marr")
    assert (texts(dataset), dataset.source.senders) == (["One.", "A post."], 1)
    assert dataset.skipped == {"message of another sender": 1}


def test_a_draft_may_be_one_persons_messages_and_not_a_whole_chat(tmp_path):
    assert read_text(write(tmp_path, {"a.txt": chat("Ilse: One.", "Ilse: Two.")})) == "One.\nTwo."
    with pytest.raises(InvalidInput, match="a chat of 2 people"):
        read_text(write(tmp_path, {"a.txt": chat("Ilse: One.", "Wim: Two.")}))


def telegram(number, sender, text, account="user1", **more):
    fields = {"id": number, "type": "message", "date": "2026-02-03T09:14:00"}
    return fields | {"from": sender, "from_id": account, "text": text} | more


TELEGRAM = [
    {"id": 1, "type": "service", "date": "2026", "actor": "Ilse", "actor_id": "user1", "text": ""},
    telegram(2, "Ilse", ["It is ", {"type": "bold", "text": "not"}, " far."]),
    telegram(3, "Ilse", "Another's words.", forwarded_from=None),
    telegram(4, "Ilse", "", photo="photos/1.jpg"),
    telegram(5, "Ilse", [{"type": "blockquote", "text": "Is it far?"}, "\nNo."], "user2"),
    telegram(6, None, [{"type": "text_link", "text": "Map", "href": "https://a.example"}], "user3"),
    telegram(7, "Ilse", "A bot's words.", via_bot="@wiki"),
]


def test_telegram_gives_each_senders_own_words(tmp_path):
    files = {"result.json": {"name": "Rowers", "messages": TELEGRAM}, "files/plan.txt": "A plan."}
    dataset = read(tmp_path, files)
    assert said(dataset) == [("Ilse", "It is not far."), ("Ilse #2", "No."), ("user3", "Map")]
    assert [document.id for document in dataset] == ["2", "5", "6"]
    assert sum(dataset.skipped.values()) == 5
    assert list(stream_corpus(tmp_path)) == dataset.documents
    assert labels(read(tmp_path, files, author_field="from_id")) == ["user1", "user2", "user3"]
    with pytest.raises(InvalidInput, match="from_id names authors"):
        read(tmp_path, files, metadata_fields=["from_id"])


def test_a_whole_telegram_account_is_read_a_message_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(json_values, "MAX_RECORD_BYTES", 400)
    chats = [
        {"name": name, "messages": [telegram(n, name, f"{name} {n}", name) for n in range(9)]}
        for name in ("Ilse", "Wim", "Odo")
    ]
    account = {
        "about": "Your data from Telegram.",
        "contacts": {"list": [{"first_name": "Wim"}]},
        "chats": {"about": "Your chats.", "list": [{"messages": []}, *chats[:2]]},
        "left_chats": {"list": chats[2:]},
    }
    dataset = read(tmp_path, {"result.json": account}, metadata_fields=["chat"])
    assert said(dataset) == [(one["name"], f"{one['name']} {n}") for one in chats for n in range(9)]
    assert len({document.metadata["chat"] for document in dataset}) == 3


def as_meta_writes(text):
    return text.encode().decode("latin-1")


def messenger(*messages):
    return {
        "participants": [{"name": "Wim"}],
        "messages": [
            {"sender_name": as_meta_writes("Zoë Marr"), "timestamp_ms": 1} | one for one in messages
        ],
        "title": "Wim",
        "magic_words": [{"magic_word": "boat"}],
    }


@pytest.mark.parametrize(
    "options",
    [{}, {"text_fields": ["messages.content"], "author_field": "messages.sender_name"}],
)
def test_messenger_gives_the_characters_that_were_typed(tmp_path, options):
    typed = ["It\u2019s à deux pas 😕", "你", "Š", "Ã© is how é breaks", "plain"]
    export = messenger(*({"content": as_meta_writes(text)} for text in typed))
    dataset = read(tmp_path, {"message_1.json": export}, **options)
    assert said(dataset) == [("Zoë Marr", text) for text in typed]


def test_only_metas_export_is_mended_and_only_once(tmp_path):
    assert texts(read(tmp_path, {"a.json": messenger({"content": "café 😕"})})) == ["café 😕"]
    other = {"messages": [{"sender": "Zoë", "text": "cafÃ©"}]}
    assert texts(read(tmp_path, {"a.json": other})) == ["cafÃ©"]


def test_what_meta_wrote_is_not_the_senders(tmp_path):
    notices = [
        "Zoë named the group Rowers.",
        "Reacted 👍 to your message ",
        "You set the emoji to 🚣.",
    ]
    own = ["You sent me the wrong one.", "Zoë here. I am late."]
    export = messenger(
        *({"content": as_meta_writes(text)} for text in notices + own),
        {"content": as_meta_writes("Zoë hat einen Anhang gesendet."), "share": {"link": "x"}},
        {"content": "Look (edited)", "share": {"share_text": "A long post by somebody else. " * 9}},
        {"content": "Der Anruf ist beendet.", "call_duration": 0},
        {"photos": [{"uri": "1.jpg"}]},
        {"is_unsent": True},
    )
    dataset = read(tmp_path, {"message_1.json": export})
    assert texts(dataset) == [*own, "Look"]
    assert dataset.skipped == {
        "notice of the chat app": 4,
        "message without text": 2,
        "deleted message": 1,
    }


def test_messengers_encrypted_chats_are_read_too(tmp_path):
    message = {"isUnsent": False, "media": [], "senderName": "Zoë", "timestamp": 1, "text": "Ã©?"}
    export = {"participants": ["Zoë"], "threadName": "Zoë_1", "messages": [message]}
    path = write(tmp_path, {"a.json": json.dumps(export, ensure_ascii=False)})
    assert said(read_corpus(path)) == [("Zoë", "Ã©?")]
