import mailbox
from email.message import EmailMessage

import pytest

from das import ReadOptions, read_corpus
from das._readers.quotations import own_words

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
        b"text/plain; charset=utf-8\n\nIt\x92s, by list",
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
