"""Word processors' files, pages and PDFs, as a corpus and as a draft."""

import gzip
import os
import random
import subprocess
import sys
import threading
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from das import read_text
from das._readers.documents.printed_lines import Line, join_lines
from das.errors import InvalidInput
from tests.sdk.test_expansion import with_parts
from tests.sdk.test_readers import workbook
from tests.support import files
from tests.support.files import DOCUMENTS, PROSE, read, run, texts, write

PARAGRAPHS = [
    "Dear all,",
    "It’s “fine”—mostly.  Two spaces , a <tag> & {braces} stay; so does the café’s a|b. " * 2
    + "End.",
    " ".join(PROSE[:3]),
    "Yours",
]


def text_of(folder, name, data, **options):
    """A file's text, which must be the same in a corpus and as a draft."""
    (text,) = texts(read(folder, {name: data}, **options))
    assert read_text(folder / name, **options).rstrip() == text
    return text


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_format_gives_the_writers_words_and_nothing_else(tmp_path, name):
    data = DOCUMENTS[name](PARAGRAPHS)
    assert text_of(tmp_path, name, data) == "\n".join(PARAGRAPHS)
    assert text_of(tmp_path, f"{name.upper()}.gz", gzip.compress(data)) == "\n".join(PARAGRAPHS)


WORDS = st.text("aZ9.,;'\"\\{}<>&|*_#é你😀", min_size=1, max_size=6)


@settings(max_examples=30)
@given(
    st.sampled_from(["a.docx", "a.odt", "a.rtf", "a.html", "a.xml"]),
    st.lists(
        st.builds(str.join, st.sampled_from([" ", "  "]), st.lists(WORDS, min_size=1, max_size=4)),
        min_size=1,
        max_size=3,
    ),
)
def test_any_paragraphs_survive_any_format(tmp_path_factory, name, paragraphs):
    path = write(tmp_path_factory.getbasetemp(), {name: DOCUMENTS[name](paragraphs)})
    assert read_text(path) == "\n".join(paragraphs)


RICH = {
    "a.docx": files.docx_of(
        f"<w:p>{run('See ')}<w:hyperlink>{run('this')}</w:hyperlink><w:ins>{run(' new')}</w:ins>"
        f"<w:del><w:r><w:tab/><w:delText>old</w:delText></w:r></w:del><w:moveFrom>{run('moved')}"
        "</w:moveFrom><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r><w:r><w:instrText>PAGE"
        f"</w:instrText><w:t>.</w:t><w:br/><w:t>A</w:t><w:tab/><w:t>B</w:t></w:r></w:p><w:sdt>"
        f"<w:sdtContent><w:p>{run('Item')}</w:p></w:sdtContent></w:sdt><w:tbl><w:tr><w:tc><w:p>"
        f"{run('Left')}</w:p></w:tc><w:tc><w:p>{run('Right')}</w:p></w:tc></w:tr></w:tbl>"
    ),
    "a.odt": files.odt_of(
        "<text:tracked-changes><text:p>old</text:p></text:tracked-changes><text:h>See <text:a>this"
        "</text:a><text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Note"
        "</text:p></text:note-body></text:note> <text:span>new</text:span><office:annotation><text:p>"
        "Hm</text:p></office:annotation>.<text:line-break/>A<text:tab/>B</text:h><text:list>"
        "<text:list-item><text:p>Item</text:p></text:list-item></text:list><table:table>"
        "<table:table-row><table:table-cell><text:p>Left</text:p></table:table-cell><table:table-cell>"
        "<text:p>Right</text:p></table:table-cell></table:table-row></table:table>"
    ),
    "a.rtf": r'{\rtf1\ansi{\info{\author Ann}}{\header Head\par}See {\field{\*\fldinst{HYPERLINK "h'
    r'ttp://example.org"}}{\fldrslt{\ul this}}}{\footnote Note} n\-ew{\deleted\revauthdel1 old}{\v hid'
    r"den}.\line A\tab B\par{\listtext\bullet\tab}Item\par\trowd\cellx9 Left\cell Right\cell\row}",
    "a.html": "<title>Head</title><nav>Home</nav><h1>See\n  <a href=x>this</a><!-- Hm --><del> old</del>"
    " <b>n</b>ew<span hidden>hidden</span><a role=doc-noteref>1</a>.<br>\nA\tB</h1>"
    "<script>1<2</script><ul><li>Item</ul><table><tr><td>Left<td>Right</table>",
    "a.xml": files.tei_of(
        "<div><head>See\n  <choice>\n<sic>this</sic>\n<corr>that</corr>\n</choice><note>Note</note> n\n"
        '<lb break="no"/>\new<del>old</del>.<lb/>A\tB</head><fw>12</fw><list><item>Item</item></list>'
        "<table><row><cell>Left</cell><cell>Right</cell></row></table></div>"
    ),
}


@pytest.mark.parametrize("name", RICH)
def test_links_lists_tables_notes_and_tracked_changes_add_no_markup(tmp_path, name):
    assert text_of(tmp_path, name, RICH[name]) == "See this new.\nA\tB\nItem\nLeft\nRight"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def field(code, result):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    code = f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return f"{mark('begin')}{code}{mark('separate')}{result}{mark('end')}"


def control(properties, content):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


GALLERY = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj>'
ENTRY = run("Lakes") + field("PAGEREF a", run("3"))
STYLES = (
    '<w:style w:styleId="Verzeichnis1"><w:name w:val="toc 1"/></w:style>'
    '<w:style w:styleId="Aside"><w:name w:val="Aside"/><w:rPr><w:vanish/></w:rPr></w:style>'
)
NOT_THE_WRITERS = {
    "contents in a block": control(GALLERY, paragraph(run("Contents"))),
    "contents in a field": paragraph(field(r" TOC \o", f"{ENTRY}</w:p><w:p>{ENTRY}")),
    "contents by style": paragraph(run("Lakes 3"), '<w:pStyle w:val="Verzeichnis1"/>'),
    "an index": paragraph(f'<w:fldSimple w:instr="INDEX">{run("Lakes, 3")}</w:fldSimple>'),
    "a placeholder": paragraph(control("<w:showingPlcHdr/>", run("Click here to enter text."))),
    "a hidden style": paragraph('<w:r><w:rPr><w:rStyle w:val="Aside"/></w:rPr><w:t>Hm</w:t></w:r>'),
    "a deleted row": "<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p/></w:tc></w:tr></w:tbl>",
}


@pytest.mark.parametrize("kind", NOT_THE_WRITERS)
def test_what_word_generated_or_hides_is_left_out(tmp_path, kind):
    own = paragraph(run("See ") + field("REF a", run("Lakes")) + control("", run(", below.")))
    data = files.docx_of(NOT_THE_WRITERS[kind] + own, STYLES)
    assert text_of(tmp_path, "a.docx", data) == "See Lakes, below."


@pytest.mark.parametrize("mark", ["del", "moveFrom", "vanish"])
def test_paragraphs_that_a_change_joins_are_one(tmp_path, mark):
    first = paragraph(run("It is "), f"<w:rPr><w:{mark}/></w:rPr>")
    data = files.docx_of(first + paragraph(run("not far.")) + paragraph(run("Next")))
    assert text_of(tmp_path, "a.docx", data) == "It is not far.\nNext"


def test_a_field_without_an_end_loses_no_text(tmp_path):
    opened = field("TOC", "").replace('"end"', '"separate"')
    assert text_of(tmp_path, "a.docx", files.docx_of(paragraph(opened + run("Kept")))) == "Kept"


def test_a_text_box_follows_its_paragraph(tmp_path):
    box = f"<w:r><w:pict><w:txbxContent>{paragraph(run('Box'))}</w:txbxContent></w:pict></w:r>"
    data = files.docx_of(paragraph(run("One ") + box + run("line")) + paragraph(run("Next")))
    assert text_of(tmp_path, "a.docx", data) == "One line\nBox\nNext"


def test_strict_open_xml_reads_as_the_usual_form(tmp_path):
    data = with_parts(RICH["a.docx"], files.as_strict)
    assert text_of(tmp_path, "a.docx", data) == "See this new.\nA\tB\nItem\nLeft\nRight"


def test_what_writer_generated_or_hides_is_left_out(tmp_path):
    data = files.odt_of(
        "<text:alphabetical-index><text:index-body><text:p>Lakes 3</text:p></text:index-body>"
        '</text:alphabetical-index><text:section text:display="none"><text:p>Hm</text:p>'
        "</text:section><text:p>Kept<text:placeholder>Name</text:placeholder>"
        '<text:span text:style-name="T1">Hm</text:span>.</text:p>',
        '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>',
    )
    assert text_of(tmp_path, "a.odt", data) == "Kept."


@pytest.mark.parametrize(
    "unseen",
    [
        r"\v hidden\v0 ",
        r"\v1 hid\'e9\u233?\par\tab\{\plain ",
        r"\deleted old {\b older}\par\deleted0 ",
        r"\v\deleted both\v0 old\deleted0 ",
        r"{\v hidden{\plain}still}",
        r"\v a{\footnote\plain Note}b\v0 ",
        r"{\field{\*\fldinst {\b  TOC \\o}}{\fldrslt Lakes\tab 3\par}}",
        r"{\pict\bin4 }}\v}",
        r"\b\-",
    ],
)
def test_rtf_goes_on_after_what_it_hides(tmp_path, unseen):
    data = rf"{{\rtf1\ansi one {unseen}two\par three\page four}}"
    assert text_of(tmp_path, "a.rtf", data) == "one two\nthree\nfour"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.html", '<meta charset="iso-8859-1"><p>“Café”'.encode("cp1252")),
        ("a.html", '<meta charset="iso-8859-1"><p>“Café”'.encode("utf-8-sig")),
        ("a.html", "<p>“Café”".encode("utf-16")),
        ("a.html", b"<p>&ldquo;Caf&eacute;&#8221;"),
        ("a.html", ("<div>" * 3000 + "“Café”").encode()),
        (
            "a.xml",
            '<?xml version="1.0" encoding="cp1252"?><TEI.2><text>“Café”</text></TEI.2>'.encode(
                "cp1252"
            ),
        ),
        (
            "a.xml",
            '<!DOCTYPE TEI [<!ENTITY e "é">]><TEI><text>“Caf&e;”</text></TEI>'.encode("utf-16"),
        ),
        ("a.rtf", b"{\\rtf1\\ansi\\ansicpg1252 \\'93Caf\xe9\\rdblquote}"),
        ("a.rtf", "{\\rtf1\\ansi “Café”}".encode()),
        ("a.xml", '<?xml version="1.0" encoding="UTF-16"?><TEI><text>“Café”</text></TEI>'.encode()),
    ],
    ids=range(10),
)
def test_a_document_is_read_in_the_encoding_that_it_declares(tmp_path, name, data):
    assert text_of(tmp_path, name, data) == "“Café”"


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        (
            ["an exam-", "ple of an example, well-", "known well-known"],
            "an example of an example, well-known well-known",
        ),
        (["a well-", "known ﬁgure—", "of sorts"], "a well-known figure—of sorts"),
        (["• one item that", "wraps", "• another"], "one item that wraps\nanother"),
    ],
)
def test_a_typesetters_hyphens_ligatures_and_bullets_go(printed, typed):
    lines = [Line(text, 70, 530, 500 - 14 * n, 12, 600, 800) for n, text in enumerate(printed)]
    assert join_lines([lines]) == typed


@pytest.mark.slow
@pytest.mark.parametrize("gap", [0, 4])
def test_a_pdf_loses_its_line_wraps_page_numbers_and_running_heads(tmp_path, gap):
    order = random.Random(1)
    paragraphs = [" ".join(order.sample(PROSE, 4)) + " Thanks." for _ in range(24)]
    text = text_of(tmp_path, "a.pdf", files.pdf(paragraphs, margins=True, gap=gap))
    assert text.replace("\n", " ") == " ".join(paragraphs)
    # Without a gap, a paragraph whose last line is full looks like one that goes on.
    assert len(set(text.split("\n")) & set(paragraphs)) >= (24 if gap else 18)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("scan.pdf", lambda: files.pdf([]), "no text that can be read, and may be a scan"),
        ("cut.pdf", lambda: files.pdf(PROSE)[:300], "not a PDF"),
        ("cut.docx", lambda: files.docx(PROSE)[:300], "damaged"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "has a password"),
        ("book.txt", lambda: workbook([["a"]]), "a binary file"),
        ("noise.txt", lambda: random.Random(0).randbytes(500), "a binary file"),
        ("noise.html", lambda: random.Random(0).randbytes(500), "a binary file"),
        ("zeros.txt", lambda: b"name.tar" + bytes(500), "a binary file"),
        ("data.xml", lambda: b"<rows><row>a</row></rows>", "not TEI"),
        ("many.xml", lambda: b"<teiCorpus><TEI/></teiCorpus>", "several texts"),
        ("cut.xml", lambda: files.tei(PROSE)[:-9], "not well-formed"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "auto"])
def test_a_file_without_readable_text_is_refused_by_name(tmp_path, name, data, words, encoding):
    with pytest.raises(InvalidInput, match=f"{name}.*{words}"):
        read(tmp_path, {name: data()}, encoding=encoding)
    with pytest.raises(InvalidInput, match=f"{name}.*{words}"):
        read_text(tmp_path / name, encoding)


PLACES = st.sampled_from([0, 10, 70, 300, 530, 790])
PRINTED = st.builds(
    Line,
    st.text("ab-.1 •你\xad", min_size=1, max_size=6).map(str.strip).filter(bool),
    *[PLACES] * 6,
)


@given(st.lists(st.lists(PRINTED, max_size=5), max_size=3))
def test_any_printed_lines_are_joined_without_a_letter_added(pages):
    letters = "".join(line.text for page in pages for line in page)
    assert not Counter(
        join_lines(pages).replace(" ", "").replace("\n", "").replace("-", "")
    ) - Counter(letters)


def test_an_entity_never_reads_another_file(tmp_path):
    other = write(tmp_path, {"other.txt": "Other words"})
    source = f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{other.as_uri()}">]><TEI><text>a &e;</text></TEI>'
    with pytest.raises(InvalidInput, match="not well-formed"):
        read(tmp_path, {"a.xml": source})


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.rtf", "a.html"])
def test_a_draft_may_come_through_a_pipe_without_a_suffix(tmp_path, name):
    os.mkfifo(pipe := tmp_path / "draft")
    data = DOCUMENTS[name](PARAGRAPHS)
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert read_text(pipe) == "\n".join(PARAGRAPHS)


@pytest.mark.parametrize("name", ["a.txt", "a.tex", "a"])
def test_a_plain_draft_is_taken_as_it_is(tmp_path, name):
    text = "From: Ann\nTo: Bo\n\n> <p>Hi</p>\x0c\x1b[0m \x00  \n\n"
    assert read_text(write(tmp_path, {name: text})) == text


@pytest.mark.slow
@settings(max_examples=400)
@given(st.sampled_from([*DOCUMENTS]), st.floats(0, 1), st.binary(max_size=4), st.integers(0, 50))
def test_a_damaged_document_is_read_or_refused(tmp_path_factory, name, place, junk, length):
    data = RICH.get(name) or DOCUMENTS[name](PARAGRAPHS)
    data = data if isinstance(data, bytes) else data.encode()
    start = int(place * len(data))
    damaged = {name: data[:start] + junk + data[start + length :]}
    try:
        dataset = read(tmp_path_factory.getbasetemp(), damaged)
    except InvalidInput as error:
        dataset = str(error)
    assert name in dataset if isinstance(dataset, str) else len(dataset) == 1


def test_a_formats_library_loads_only_for_that_format(tmp_path):
    write(tmp_path, {"a.txt": "Words", "b.csv": "text\nMore", "c.jsonl": [{"text": "Most"}]})
    script = (
        "import sys, das, das_cli.main; das.inspect_corpus(sys.argv[1]); "
        "das.read_text(sys.argv[1] + '/a.txt'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    libraries = {
        *("docx", "odfdo", "pdfminer", "striprtf", "lxml", "bs4", "webencodings", "pyarrow"),
        *("charset_normalizer", "python_calamine", "mailparser_reply", "numpy", "email.policy"),
    }
    assert "das._readers.documents.drafts" in loaded
    assert not libraries.intersection(loaded)
