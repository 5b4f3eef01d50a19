"""All that a new adversary needs, apart from its row in the table."""

import numpy as np

from das._measure.suspects import name_suspects


class LengthAdversary:
    """Names the suspect whose texts are nearest in length."""

    holds = "A ruler"
    by_row = True
    names_authors = True

    def deed(self, result):
        return f"compares lengths among {result.candidates} suspects names a text's author"

    def attack(self, setting):
        lengths = np.array([len(document.text) for document in setting.corpus.documents])

        def score(targets, suspects):
            usual = np.array([lengths[texts].mean() for texts in suspects])
            return [-abs(usual - lengths[place]) for (place,) in targets]

        return name_suspects(setting, score)
