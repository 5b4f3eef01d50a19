"""Folders of texts: side files, globs, labels from paths, and encodings."""

from pathlib import Path

import pytest

from das import ReadOptions, read_corpus, read_text
from das.errors import InvalidInput
from tests.support.files import ABSTRACT, PROSE, labels, read, texts, write

TEXTS = {f"{name}/{n}.txt": PROSE[n] for name in ("ann", "bo") for n in (1, 2)}
FRENCH = (
    "L’été dernier, nous étions à la campagne près d’un château où « l’élève » déjà célèbre "
    "répétait sa leçon ; c’était très agréable, même après le dîner.\n"
)
RUSSIAN = "Прошлым летом мы жили в деревне, и каждое утро ходили на реку ловить рыбу.\n"


def skipped(dataset):
    return {Path(file.path).name: file.reason for file in dataset.source.skipped_files}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("README.md", ABSTRACT, "side file"),
        ("ann/readme.txt", b"caf\xe9", "side file"),
        ("LICENSE.txt", ABSTRACT, "side file"),
        ("LICENSE", ABSTRACT, "side file"),
        ("manifest.csv", "path,label\nann/1.txt,ann,ragged", "side file"),
        ("works.csv", "file,comment\nann/1.txt,Early\nbo/1.txt,Late", "side file"),
        ("problem-info.json", {"candidate-authors": [{"author-name": "ann"}]}, "side file"),
        ("about.json", {"language": "en", "description": ABSTRACT}, "no text column"),
        ("names.json", ["ann", "bo"], "no text column"),
        ("pom.xml", "<project>Words</project>", "XML that is not TEI"),
        ("cover.png", b"\x89PNG\r\n\x1a\n\0\0", "file of another kind"),
        ("old.tar.gz", b"damaged", "file of another kind"),
        ("empty.txt", "\n", "empty text"),
    ],
)
def test_a_side_file_is_skipped_and_listed(tmp_path, name, content, reason):
    dataset = read(tmp_path, TEXTS | {name: content}, author_from_folder=True)
    assert [document.id for document in dataset] == list(TEXTS)
    assert skipped(dataset) == {Path(name).name: reason}


def test_texts_and_tables_that_only_resemble_side_files_are_read(tmp_path):
    more = {"ann/Notice.txt": "a", "Licence_Revoked.txt": "b", "more.csv": "text\nc"}
    assert len(read(tmp_path, TEXTS | more)) == 7
    assert texts(read(tmp_path, {"README.md": "Named."})) == ["Named."]


def test_a_table_whose_texts_would_be_lost_is_no_side_file(tmp_path):
    files = {"1.csv": "text\na", "config.json": {"seed": 1}}
    assert skipped(read(tmp_path, files)) == {"config.json": "no text column"}
    with pytest.raises(InvalidInput, match=r"2\.csv: no text column .* such as words"):
        read(tmp_path, files | {"2.csv": f'words\n"{ABSTRACT}"', "notes.txt": "b"})


def test_a_folder_with_nothing_but_tables_without_text_says_which_columns_they_have(tmp_path):
    with pytest.raises(InvalidInput, match="no text column among left, right"):
        read(tmp_path, {"1.csv": "left,right\n1,2", "2.csv": "left,right\n3,4"})


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"include": ["1.txt"]}, ["ann/1.txt", "bo/1.txt"]),
        ({"include": ["ann/*"]}, ["ann/1.txt", "ann/2.txt"]),
        ({"exclude": ["ann"]}, ["bo/1.txt", "bo/2.txt"]),
        ({"exclude": ["./ann/", "**/bo/2.*"]}, ["bo/1.txt"]),
        ({"exclude": ["corpus/bo/*"]}, ["ann/1.txt", "ann/2.txt"]),
        ({"include": ["*.txt"], "exclude": ["*2*", "corpus"]}, ["ann/1.txt", "bo/1.txt"]),
    ],
)
def test_globs_choose_files_and_change_no_id(tmp_path, monkeypatch, options, kept):
    write(tmp_path / "corpus", TEXTS)
    monkeypatch.chdir(tmp_path)
    dataset = read_corpus("corpus", options=ReadOptions(**options))
    assert [document.id for document in dataset] == kept
    assert len(dataset.source.skipped_files) == 4 - len(kept)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"([^/_]+)_[^/]*$", ["Ann", "", ""]),
        (r"cand\d+", ["", "cand1", ""]),
        (r"(p\d)/(cand\d)", ["", "p1/cand1", ""]),
        (r"(p\d)/(?P<author>cand\d)", ["", "cand1", ""]),
        (r"my_corpus/p1/(\w+)/", ["", "cand1", "unknown"]),
    ],
)
def test_a_pattern_takes_the_label_from_the_path(tmp_path, pattern, expected):
    files = {"Ann_On_Lakes.txt": "a", "p1/cand1/k.txt": "b", "p1/unknown/u.txt": "c"}
    assert labels(read(tmp_path / "my_corpus", files, author_pattern=pattern)) == expected


def test_a_pattern_labels_tables_and_mail_too(tmp_path):
    files = {"ann/a.csv": "user,text\nx,a", "bo/b.eml": "From: y@example.org\n\nb"}
    assert labels(read(tmp_path, files, author_pattern="^([^/]+)/")) == ["ann", "bo"]


@pytest.mark.parametrize(
    ("pattern", "words"), [("(", "no regular expression"), ("(zebra)", "such as ann/1.txt")]
)
def test_a_pattern_that_cannot_work_is_refused(tmp_path, pattern, words):
    with pytest.raises(InvalidInput, match=words):
        read(tmp_path, TEXTS, author_pattern=pattern)


MIXED = {
    "a.txt": FRENCH.encode("utf-16"),
    "b.txt": FRENCH.encode("utf-8-sig"),
    "c.csv": f'text\n"{RUSSIAN}"'.encode("cp1251"),
    "d.txt": RUSSIAN.encode("koi8-r"),
}


def test_the_error_lists_every_file_that_is_not_utf_8(tmp_path):
    listed = r"3 files .*a\.txt, line 1; .*c\.csv, line 2; .*d\.txt, line 1\. .*--encoding auto"
    with pytest.raises(InvalidInput, match=listed):
        read(tmp_path, MIXED)


def test_auto_reads_each_file_in_its_own_encoding_and_says_which(tmp_path):
    dataset = read(tmp_path, MIXED, encoding="auto")
    assert texts(dataset) == [FRENCH.strip()] * 2 + [RUSSIAN.strip()] * 2
    assert list(dataset.source.encodings.values()) == ["utf-16", "utf-8", "cp1251", "koi8-r"]
    guesses = []
    assert read_text(tmp_path / "d.txt", "auto", on_guess=guesses.append) == RUSSIAN
    assert guesses == ["koi8-r"]
