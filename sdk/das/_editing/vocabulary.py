"""The words that a protector treats apart from the others."""

_ENGLISH_NEGATIONS = """
    no not never none nothing nobody noone nowhere neither nor cannot without unless hardly barely
    scarcely
"""
# French, German, Dutch, Spanish, Portuguese, Italian, Polish, Russian and Chinese.
_OTHER_NEGATIONS = """
    ne pas non ni jamais rien aucun aucune sans nicht nichts nein nie niemals niemand ohne kein keine
    keinen keinem keiner keines niet geen nooit niets zonder nunca nada nadie ningún ninguno ninguna
    sin tampoco não nem nenhum nenhuma sem mai niente nessuno nessuna senza nigdy bez не нет ни
    никогда без 不 没 沒 无 無 非 未
"""
NEGATIONS = frozenset((_ENGLISH_NEGATIONS + _OTHER_NEGATIONS).split())

_NUMBER_WORDS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred
    thousand million billion trillion half twice percent minus
    零 一 二 三 四 五 六 七 八 九 十 百 千 万 亿
"""
NUMBER_WORDS = frozenset(_NUMBER_WORDS.split())

# Only those that are no other word without their apostrophe, as "well" and "its" are.
_CONTRACTIONS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't
    shouldn't wasn't weren't won't wouldn't i've you're you've you'll they're they've they'll
    that's what's there's
"""
#: By their spelling without an apostrophe.
CONTRACTIONS = {word.replace("'", ""): word for word in _CONTRACTIONS.split()}
