"""Writes small corpora and documents for the readers' tests."""

import io
import json
import re
import zipfile
from xml.sax.saxutils import escape

from das import ReadOptions, read_corpus

PROSE = [
    f"{opening} the {topic} is hard to follow, and I would {cure} before it goes to print."
    for opening, cure in (("Sadly,", "shorten it"), ("hmm...", "redo it"), ("NB:", "move it"))
    for topic in ("third section", "last figure", "main proof")
]
ABSTRACT = "We count the birds on forty lakes over ten winters, and find fewer each year but one."


def write(folder, files):
    """`files` goes from a path to its bytes, its text, or the records of a JSON file."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".jsonl") and isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        elif isinstance(content, dict | list):
            content = json.dumps(content, indent=1)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / next(iter(files)) if len(files) == 1 else folder


def read(folder, files, **options):
    return read_corpus(write(folder, files), options=ReadOptions(**options))


def texts(dataset):
    return [document.text for document in dataset]


def labels(dataset):
    return ["+".join(sorted(dataset.authors.get(document.id, ()))) for document in dataset]


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def links(**targets):
    """Write the relationships r1, r2 and so on. Each keyword is a kind."""
    office = "http://schemas.openxmlformats.org"
    body = "".join(
        f'<Relationship Id="r{n}" Type="{office}/officeDocument/2006/relationships/{kind}" '
        f'Target="{target}"/>'
        for n, (kind, target) in enumerate(targets.items(), start=1)
    )
    return f'<Relationships xmlns="{office}/package/2006/relationships">{body}</Relationships>'


def docx_of(body, styles=""):
    office = "http://schemas.openxmlformats.org"
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    word = f'xmlns:w="{office}/wordprocessingml/2006/main"'
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{office}/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
            "_rels/.rels": links(officeDocument="word/document.xml"),
            "word/_rels/document.xml.rels": links(styles="styles.xml"),
            "word/styles.xml": f"<w:styles {word}>{styles}</w:styles>",
            "word/document.xml": f"<w:document {word}><w:body>{body}</w:body></w:document>",
        }
    )


def as_strict(parts):
    """Give the parts of an Office file the namespaces of Strict Open XML."""
    usual = rb"schemas\.openxmlformats\.org/(\w+ml|officeDocument)/2006/"
    return {name: re.sub(usual, rb"purl.oclc.org/ooxml/\1/", part) for name, part in parts.items()}


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def odt_of(body, styles=""):
    oasis = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(
        f'xmlns:{name}="{oasis}:{name}:1.0"' for name in ("office", "text", "table", "style")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{oasis}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {names}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:text>{body}</office:text>"
            "</office:body></office:document-content>",
        }
    )


def tei_of(body):
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>Head</title></teiHeader>'
        f"<text><front><p>Title page</p></front><body>\n{body}\n</body></text></TEI>"
    ).encode()


def docx(paragraphs):
    return docx_of("".join(f"<w:p>{run(one)}</w:p>" for one in paragraphs))


def odt(paragraphs):
    spaced = (escape(one).replace("  ", " <text:s/>") for one in paragraphs)
    return odt_of("".join(f"<text:p>{one}</text:p>" for one in spaced))


def rtf(paragraphs):
    def spelled(character):
        if character in "\\{}":
            return f"\\{character}"
        if character.isascii():
            return character
        units = memoryview(character.encode("utf-16")[2:]).cast("h")
        return "".join(f"\\u{unit}?" for unit in units)

    body = "".join("".join(map(spelled, one)) + "\\par\n" for one in paragraphs)
    return ("{\\rtf1\\ansi{\\fonttbl{\\f0 Times;}}\\f0 " + body + "}").encode()


def html(paragraphs):
    body = "".join(f"\n  <p>{escape(one)}</p>" for one in paragraphs)
    return f"<html><head><title>Head</title></head><body>{body}</body></html>".encode()


def tei(paragraphs):
    return tei_of("\n".join(f"<p>{escape(one)}</p>" for one in paragraphs))


def pdf(paragraphs, *, margins=False, gap=0):
    from fpdf import FPDF

    class Page(FPDF):
        def header(self):
            if margins:
                self.cell(text="Journal of Lakes", new_x="LMARGIN", new_y="NEXT", h=15)

        def footer(self):
            if margins:
                self.set_y(-15)
                self.cell(text=str(self.page_no()))

    made = Page()
    made.core_fonts_encoding = "cp1252"
    made.set_font("Times", size=12)
    made.add_page()
    for one in paragraphs:
        made.multi_cell(0, 6, one, align="L", new_x="LMARGIN", new_y="NEXT")
        made.ln(gap)
    return bytes(made.output())


def eml(paragraphs):
    return ("From: ann@example.org\nSubject: Head\n\n" + "\n".join(paragraphs)).encode()


DOCUMENTS = {
    "a.docx": docx,
    "a.odt": odt,
    "a.rtf": rtf,
    "a.html": html,
    "a.xml": tei,
    "a.pdf": pdf,
    "a.eml": eml,
}
