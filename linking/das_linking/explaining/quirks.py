"""Describes, in words that a writer can recognise, their ways of using marks, spaces and capitals."""

import re

# A word is read only from its start and up to a bound, so that a search stays linear.
_WORD = r"(?<!\w)\w{1,30}"

#: Each matches the habit with the words around it, and a group is the part that a writer would
#: change. The first that fits names a pattern, so the narrow ones come first.
QUIRKS = {
    description: re.compile(pattern.replace("WORD", _WORD))
    for description, pattern in {
        "a small letter after a full stop": r"WORD[.!?] {1,3}([a-z])\w{0,30}",
        "two spaces after a sentence": r"(?:WORD)?[.!?](  )\S\w{0,30}",
        "a space before a punctuation mark": r"WORD( [,.;:!?])(?![\w.)(-])",
        "no space after a comma": r"WORD(?<!\d)(,)[^\W\d]\w{0,30}",
        "no space after a full stop": r"WORD(?<=[a-z])(\.)[A-Z]\w{0,30}",
        "dots that trail off": r"(?:WORD)?(?:\.{2,20}|\u2026)",
        "several marks in a row": r"(?:WORD)?[!?]{2,20}",
        "words in capitals": r"\b[A-Z]{3,30}\b",
        "words between asterisks": r"\*\w{1,30}\*?",
        "asides in brackets": r"\(\w{1,30}",
        "dashes": r"WORD(?: (?:-{1,3}|[\u2013\u2014]) |--|\u2014)\w{0,30}",
        "words joined by a hyphen": r"WORD-\w{1,30}",
        "words joined by a slash": r"WORD/\w{1,30}",
        "quotation marks": r"(?<!\w)[\"\u201c]\w{1,30}",
        "curly apostrophes": r"WORD\u2019\w{1,30}",
        "semicolons": r"WORD;(?!\S)",
        "colons": r"WORD:(?!\S)",
        "exclamation marks": r"WORD!",
        "questions": r"WORD\?",
        "many commas": r"WORD,(?!\S)",
    }.items()
}

#: The quirks that a single mark amounts to.
MARKS = {
    ",": "many commas",
    ";": "semicolons",
    ":": "colons",
    "!": "exclamation marks",
    "?": "questions",
    "(": "asides in brackets",
    ")": "asides in brackets",
    '"': "quotation marks",
    "-": "words joined by a hyphen",
    "/": "words joined by a slash",
}


def describe_letters(run: str) -> str:
    """Describe a run of characters within one word, with any space at its edge. Others get nothing."""
    letters = run.strip(" ")
    if len(letters) < 3 or not letters.isalpha():
        return ""
    if run.startswith(" "):
        return f"words that begin with \u201c{letters}\u201d"
    if run.endswith(" "):
        return f"words that end in \u201c{letters}\u201d"
    return f"words with \u201c{letters}\u201d in them"
