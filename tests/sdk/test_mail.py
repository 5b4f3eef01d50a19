import gzip
import mailbox
from email.message import EmailMessage
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from das import ReadOptions, read_corpus, read_text
from das._readers.mail.quotations import own_words
from das._readers.mail.senders import sender_of
from das.errors import InvalidInput
from tests.support.files import labels, read, texts

OWN = "Hi Bo,\n\n  From here on,  it's café time. \nOn Monday we start.\n\n-- \nAnn"


def message(number, body, **options):
    made = EmailMessage()
    made["From"], made["Subject"] = "Änn Lee <Ann@Example.org>", "RE: Fwd: Plans"
    made["Message-ID"] = f"<{number}@example.org>"
    made.set_content(body, **options)
    return made


@pytest.mark.parametrize(
    "quotation",
    [
        "",
        "On Tue, 3 Mar 2020, Bo <bo@example.org> wrote:\n> Theirs.\n>> Older.",
        "On Tue, 3 Mar 2020 at 10:00, Bo With A Long Name <\nbo@example.org> wrote:\n\n> Theirs.",
        "Am 03.03.2020 um 10:00 schrieb Bo <bo@example.org>:\nTheirs.",
        "Le 3 mars 2020, Bo a écrit :\n> Theirs.",
        " -----Original Message-----\nFrom: \tBo\nSent: Monday\n\nTheirs.",
        "_" * 32 + "\nFrom: Bo\nSent: Monday\nTo: Ann\n\nTheirs.",
        "From: Bo\nSent: Monday\nTo: Ann\n\n> Older.\nTheirs.",
        "---------- Forwarded by Ann/HQ on 05/10/2001 02:21 \nPM -------\n\nTheirs.",
        '"Bo" <bo@example.org> on 12/12/2000 09:46:16 AM\nTo: Ann, \nCy\ncc:\nSubject: Hi\n\nTheirs.',
        "Bo Smith\n12/12/2000 09:46 AM\nTo: Ann\ncc:\nSubject: Hi\n\nTheirs.",
    ],
)
def test_only_the_senders_words_stay_with_their_spacing_and_signature(quotation):
    assert own_words(f"{OWN}\n\n{quotation}\n") == OWN


def test_answers_between_and_below_quotations_stay():
    assert own_words("On Monday, Bo wrote:\n> One?\nYes.\n> Two?\nNo.") == "Yes.\nNo."


@pytest.mark.parametrize("kind", ["alternative", "mixed"])
@pytest.mark.parametrize("plain", ["", " \n\u00a0\n", "--\nboats mailing list\n"])
def test_a_plain_part_without_words_gives_way_to_the_html(tmp_path, kind, plain):
    made = message(1, plain)
    getattr(made, f"make_{kind}")()
    made.attach(message(2, '<p>The words.<i style="display: none">Hm</i></p>', subtype="html"))
    assert texts(read(tmp_path, {"a.eml": made.as_bytes()})) == ["The words."]


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [
        ("To read this, use a program that shows HTML.", "<p>The words.", "The words."),
        ("Send it as HTML.", "<img src=x>", "Send it as HTML."),
        ("The  words.", "<p>The words.", "The  words."),
        ("👍", "<img src=x>", "👍"),
    ],
)
def test_the_plain_form_is_read_unless_it_stands_in_for_the_html(tmp_path, plain, html, text):
    made = message(1, plain)
    made.add_alternative(html, subtype="html")
    assert texts(read(tmp_path, {"a.eml": made.as_bytes()})) == [text]


def test_mbox_maildir_and_eml_give_the_same_documents(tmp_path):
    messages = [
        message(1, "From the start.\n" + OWN, cte="quoted-printable", charset="latin-1"),
        message(
            2,
            "<p>Hello <b>you</b>\n&amp; yours</p><blockquote>Theirs.</blockquote>",
            subtype="html",
        ),
        message(3, "> Only theirs."),
    ]
    messages[0].add_attachment("Not the body.", filename="notes.txt")
    box, folder = (
        mailbox.mbox(tmp_path / "Sent"),
        mailbox.Maildir(tmp_path / "maildir").add_folder("Sent"),
    )
    (tmp_path / "eml").mkdir()
    for number, made in enumerate(messages):
        box.add(made)
        folder.add(made)
        (tmp_path / f"eml/{number}.eml").write_bytes(made.as_bytes().replace(b"\n", b"\r\n"))
    box.close()
    for name in ("Sent", "maildir", "eml"):
        dataset = read_corpus(tmp_path / name, options=ReadOptions(metadata_fields=["thread"]))
        assert {d.id: d.text for d in dataset} == {
            "1@example.org": "From the start.\n" + OWN,
            "2@example.org": "Hello you & yours",
        }
        assert set(dataset.authors.values()) == {frozenset(["ann@example.org"])}
        assert dataset.documents[0].metadata == {"thread": "plans"}
        assert dataset.skipped["mail without words of its sender"] == 1


@pytest.mark.parametrize(
    "own",
    [
        "On page 3 of the draft you wrote:",
        "From: Houston\nTo: Denver\nDate: Monday",
        "-- Original idea was mine",
    ],
)
def test_words_that_only_resemble_a_quotation_stay(own):
    assert own_words(f"Hi,\n\n{own}\nMore.") == f"Hi,\n\n{own}\nMore."


def test_odd_messages_do_not_stop_a_mailbox(tmp_path):
    messages = [
        b"From: Smith, Mary <ms@example.org>\nMessage-ID: <1>\nContent-Type: "
        b"text/plain; charset=unknown-8bit\n\nIt\x92s",
        b"From: Smith, Mary <ms@example.org>\nMessage-ID: <1>\nContent-Type: "
        b"text/plain; charset=us-ascii\n\nIt\x92s, by list",
        b"Subject: A draft\nContent-Type: text/html\n\n<h1>One</h1><div>Two<div>Three</div></div>",
        b"From: a@example.org\nContent-Type: text/plain; charset*\n\nBroken",
    ]
    (tmp_path / "a.mbox").write_bytes(b"".join(b"From x\n" + data + b"\n\n" for data in messages))
    dataset = read_corpus(tmp_path / "a.mbox", options=ReadOptions(encoding="cp1252"))
    assert [document.text for document in dataset][:3] == [
        "It’s",
        "It’s, by list",
        "One\nTwo\nThree",
    ]
    assert dataset.authors["1"] == {"ms@example.org"}
    assert len(dataset) + dataset.skipped.get("malformed mail", 0) == 4


def post(body, sender="ann@example.org", headers="", number=1):
    return (
        f"From {sender.split('(')[0].strip()}  Tue Mar  3 09:00:00 2020\nFrom: {sender}\n{headers}"
        f"Message-ID: <{number}@example.org>\n\n{body}\n\n"
    )


@pytest.mark.parametrize("name", ["2020-March.txt", "2020-March.txt.gz", "list.mbox.gz", "Inbox"])
def test_a_lists_archive_gives_a_document_for_each_message(tmp_path, name):
    scrubbed = (
        "\n-------------- next part --------------\nAn HTML attachment was scrubbed...\nURL: <x>"
    )
    archive = post("One." + scrubbed, "Ann at example.org (Ann @ home)")
    archive += post("Two.", "bo at example.org (=?utf-8?q?B=C3=B6?=)", number=2)
    data = gzip.compress(archive.encode()) if name.endswith(".gz") else archive
    dataset = read(tmp_path, {name: data})
    assert (texts(dataset), labels(dataset)) == (
        ["One.", "Two."],
        ["ann@example.org", "bo@example.org"],
    )
    with pytest.raises(InvalidInput, match="holds 2 messages"):
        read_text(tmp_path / name)


def test_a_text_that_opens_with_from_is_no_archive(tmp_path):
    text = "From the diary\nDate: Monday\n\nRain."
    assert texts(read(tmp_path, {"a.txt": text})) == [text]


SENTENCES = st.sampled_from(
    ["From here on, less.", "From me", "From 9:00 on", "Note: this", "", "Plain.", "From  "]
)


@given(st.lists(st.lists(SENTENCES, max_size=5), min_size=1, max_size=3), st.integers(1, 50))
def test_no_line_of_a_body_starts_a_message(tmp_path_factory, bodies, block):
    bodies = ["\n".join(["Hi,", *lines, "Bye"]) for lines in bodies]
    archive = "".join(post(body, number=number) for number, body in enumerate(bodies))
    with mock.patch("das._readers.mail.mailboxes._BLOCK_BYTES", block):
        assert texts(read(tmp_path_factory.getbasetemp(), {"a.mbox": archive})) == bodies


@pytest.mark.parametrize(
    ("headers", "sender"),
    [
        ({"from": "Ann via Dev <dev@x.org>", "reply-to": "Ann <Ann@a.org>"}, "ann@a.org"),
        ({"from": "Ann via Dev <dev@x.org>", "reply-to": "dev@x.org, ann@a.org"}, "ann@a.org"),
        ({"from": "\"'Ann' via Dev\" <dev@x.org>", "x-original-from": "ann@a.org"}, "ann@a.org"),
        ({"from": "Ann via Dev <dev@x.org>", "cc": "Bo <bo@b.org>, Ann <ann@a.org>"}, "ann@a.org"),
        ({"from": "=?utf-8?q?=C3=84nn_via_Dev?= <dev@x.org>", "reply-to": "dev@x.org"}, "änn"),
        ({"from": "dev at x.org (Ann Lee via Dev)"}, "ann lee"),
        ({"from": "Ann Via <ann@a.org>", "reply-to": "dev@x.org"}, "ann@a.org"),
        ({"from": "Ann at home <ann@a.org>"}, "ann@a.org"),
        ({"from": "@nn @end|ng |rom m@||@org (Ann)"}, "@nn@m@||@org"),
    ],
)
def test_the_sender_is_the_writer_and_never_the_list(headers, sender):
    assert sender_of(headers) == sender


@pytest.mark.parametrize(
    "footer",
    [
        "_" * 47 + "\nDev mailing list\ndev@x.org\nhttps://x.org/listinfo/dev",
        "_" * 47 + "\nDev mailing list -- dev@x.org\nTo unsubscribe send an email to leave@x.org",
        "_" * 46 + "\nhelp at x.org mailing list -- To UNSUBSCRIBE, see\nhttps://x.org",
        '-- \nYou received this message because you are subscribed to the group "Dev".\nTo leave...',
        "-" * 69 + "\nTo unsubscribe, e-mail: leave@x.org\nFor more, e-mail: help@x.org",
        "--\nTo unsubscribe from this list: send the line\nto majordomo@x.org",
        "-=-=-=-=-=-=-=-=-=-=-=-\nGroups.io Links: You receive all messages sent to this group.",
    ],
)
def test_a_lists_footer_goes_and_the_signature_stays(tmp_path, footer):
    own = "Ask the Dev mailing list\n\n-- \nAnn, keeper of a mailing list"
    assert texts(read(tmp_path, {"a.mbox": post(f"{own}\n{footer}")})) == [own]


@pytest.mark.parametrize(
    "attribution",
    [
        "On Tue, Mar 3, 2020 at 9:00 AM Bo <bo at example.org> wrote:",
        "On Tue, Mar 3, 2020 at 9:00 AM Bo With A Long Name via Dev <\ndev at example.org>\nwrote:",
        "On 3/3/20, Bo wrote:",
        "> On Mar 3, 2020, at 9:00, Bo <bo at example.org> wrote:",
        "Bo <bo@example.org> writes:",
        "Bo Smith wrote:",
        "Bo wrote on 03/03/2020 09:00:",
        "At 09:00 AM 3/3/2020, Bo wrote:",
    ],
)
def test_the_line_above_a_quotation_goes_with_it(attribution):
    assert own_words(f"Hi,\n{attribution}\n> Theirs.\nMine.") == "Hi,\nMine."


@pytest.mark.parametrize("own", ["As Knuth wrote:", "Last year I wrote:", "The log says:"])
def test_the_senders_own_lead_into_a_quotation_stays(own):
    assert own_words(f"{own}\n> Theirs.\nMine.") == f"{own}\nMine."


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "It’s “so” – 5 €"),
        ("us-ascii", "utf-8", "It’s “so”"),
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("shift_jis", "cp932", "①番"),
        ("iso-8859-8-i", "iso-8859-8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("utf-7", "utf-7", "Café"),
        ("iso-2022-kr", "iso-2022-kr", "안녕"),
    ],
)
def test_a_charset_label_means_what_mail_programs_mean(tmp_path, label, codec, text):
    data = f"From: a@example.org\nContent-Type: text/plain; charset={label}\n\n{text}".encode(codec)
    assert texts(read(tmp_path, {"a.eml": data})) == [text]


@pytest.mark.parametrize(
    ("parameters", "body", "text"),
    [
        ("format=flowed", "One \ntwo.\n From \nme\n-- \nAnn", "One two.\nFrom me\n-- \nAnn"),
        ("format=Flowed; DelSp=Yes", "Un \nbroken  \nword", "Unbroken word"),
        ("format=flowed", "> Their \n> words \nMine \n\nMore", "Mine \nMore"),
        ("format=fixed", "One \ntwo.", "One \ntwo."),
    ],
)
def test_flowed_lines_are_joined(tmp_path, parameters, body, text):
    data = f"From: a@example.org\nContent-Type: text/plain; {parameters}\n\n{body}"
    assert texts(read(tmp_path, {"a.eml": data})) == [text]


@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_text_goes_on_after_a_picture_but_not_into_an_attachment(tmp_path, subtype):
    made = message(1, "Before.", subtype=subtype)
    picture = {"maintype": "image", "subtype": "gif", "disposition": "inline"}
    made.add_attachment(b"GIF", **picture)
    made.add_attachment("After.", subtype=subtype, disposition="inline")
    made.add_attachment("A list's notice.", disposition="inline")
    made.add_attachment(b"GIF", **picture)
    made.add_attachment("A patch.", disposition="inline", filename="a.diff")
    assert texts(read(tmp_path, {"a.eml": made.as_bytes()})) == ["Before.\n\nAfter."]


PIECES = st.sampled_from(
    [
        *(b"From x\n", b"From: ", b"a via b <c@d>", b"a at b.c", b"Reply-To: ", b"Cc: ", b"\n"),
        *(b"Content-Type: ", b"text/plain", b"text/html", b"multipart/mixed; boundary=B\n"),
        *(b"multipart/related; boundary=B; start=x\n", b"multipart/alternative; boundary=B\n"),
        *(b"; charset=", b"; format=flowed", b"hex", b"idna", b"utf-16", b"=?x?b?/?=", b"\n--B\n"),
        *(b"\n\n", b"> ", b"\xff", b"\0", b"On 1, a wrote:\n", b"--\nx mailing list\n", b"Words "),
    ]
)


@pytest.mark.slow
@settings(max_examples=500)
@given(st.lists(PIECES, max_size=25).map(b"".join))
def test_any_mailbox_gives_documents_or_a_clear_error(tmp_path_factory, data):
    try:
        dataset = read(tmp_path_factory.getbasetemp(), {"a.mbox": b"From x\nFrom: " + data})
    except InvalidInput as error:
        dataset = str(error)
    assert "a.mbox" in dataset if isinstance(dataset, str) else all(d.text.strip() for d in dataset)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_an_archive_may_have_any_line_ends(tmp_path, line_end):
    archive = (post("One\nline.") + post("Two.", number=2)).replace("\n", line_end)
    assert texts(read(tmp_path, {"a.txt": "\ufeff" + archive})) == ["One\nline.", "Two."]


@pytest.mark.parametrize("label", ["utf-8", "no-such-charset", "hex"])
def test_a_mail_that_is_not_in_its_declared_charset_is_refused_with_the_way_out(tmp_path, label):
    data = f"From: a@example.org\nContent-Type: text/plain; charset={label}\n\nIt’s"
    with pytest.raises(InvalidInput, match=f"a.eml.*declares the charset '{label}'.*--exclude"):
        read(tmp_path, {"a.eml": data.encode("cp1252")}, encoding="cp1252")
