"""The adversary who trains a classifier on the suspects' texts."""

from das._measure.attacks import AdversaryResult, Attack
from das._measure.setting import Setting
from das._measure.suspects import name_suspects
from das.wording import count
from das_linking.ranking.classifier import Classifier


class TrainedAdversary:
    """Learns what tells the suspects apart. It is strongest with many texts of each."""

    holds = "Texts to train on"
    by_row = True
    names_authors = True

    def deed(self, result: AdversaryResult) -> str:
        suspects = count(result.candidates, "suspect")
        return f"trains on texts by each of {suspects} names a text's author"

    def attack(self, setting: Setting) -> Attack | None:
        return name_suspects(setting, Classifier(setting.pooler).scores)
