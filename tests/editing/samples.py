"""Sentences in many scripts, and what must stay in any of them."""

import numpy as np

from das._editing.conventions import Conventions
from das._editing.drafts import Draft, Masker

SENTENCES = [
    "The course was long, but fair.",
    "Die Straße war nicht, wie versprochen, frei.",
    "İlk ders sıkıcı idi.",
    "Ήταν δίκαιη η εξέταση;",
    "Курс был не очень трудным.",
    "שירתתי בצה״ל וד״ר לוי לימד.",
    "کورس اچھا تھا۔",
    "من نمی\u200cخواهم بروم؟",
    "यह पाठ्यक्रम अच्छा नहीं था।",
    "ශ්\u200dරී ලංකාව ලස්සනයි.",
    "这门课不难，老师很好。",
    "コーヒーは好きではありません。",
    "수업이 좋지 않았어요.",
    "Դասը լավն էր։",
    "ትምህርቱ ጥሩ ነበር።",
]

KEPT = [
    "3.5%", "-2", "+/-3", "+/- 4", "‑5", "$1,000.50", "10-15", "10 - 15", "1e-3", "12:30pm", "< .05",
    "25 °C", "10²", "½", "9 → 4", "5 mg/kg", "5 mW", "5 MW", "3 МВт", "4 k\u2126", "1\u202f000",
    "－３．５％", "۱۷٫۵", "२०%",
    "1..5", "`foo_Bar( 1 ,2 )`", "``a ` B``", "<code>If (!a)  b--;</code>",
    r"$\alpha^2 + B$", "$$ A  =  b $$",
    r"\(x , Y\)", r"\cite{Smith20}", "[1, 2]", '<p class="X">', "★★☆", "☑", "👎🏽", "❤️", "1️⃣", "🇸🇪",
    "👩\u200d👩\u200d👧", "🏳️\u200d🌈", "[phone]", "[…]",
]  # fmt: skip


def all_telling(draft):
    return np.ones(len(draft.pieces), np.float32)


def draft_of(*texts):
    return Draft.of("row", texts, Conventions.of(texts))


def fully_masked(*texts):
    draft = draft_of(*texts)
    Masker().edit(draft, all_telling(draft), goal=1000, most=1000)
    return draft
