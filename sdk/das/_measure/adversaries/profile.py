"""The adversary who pools each suspect's texts into a profile."""

from das._measure.attacks import AdversaryResult, Attack
from das._measure.setting import Setting
from das._measure.suspects import name_suspects
from das.wording import count


class ProfileAdversary:
    """Names the suspect whose profile is nearest. It is strongest with few texts of each."""

    holds = "A profile of each author"
    by_row = True
    names_authors = True

    def deed(self, result: AdversaryResult) -> str:
        suspects = count(result.candidates, "suspect")
        return f"holds texts by each of {suspects} names a text's author"

    def attack(self, setting: Setting) -> Attack | None:
        return name_suspects(setting, setting.pooler.scores)
