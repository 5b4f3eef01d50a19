# ruff: noqa: RUF001
"""The negations of each language in which DAS masks words.

A model wrote these lists. They err towards too many words, since a word wrongly on one only stays
unmasked. A language that negates inside its verbs, such as Turkish or Czech, has none.
"""

import re
import unicodedata

from das._editing.vocabulary import CHINESE_NEGATIONS

_SOUTH_SLAVIC = """
    ne ni niti nije nisam nisi nismo niste nisu neću nećeš neće nećemo nećete nemam nemaš nema nemamo
    nemate nemaju nemati nemao nemala nemoj nemojte nemojmo nikad nikada ništa ničega ničeg ničemu ničim
    nitko niko nikog nikoga nikom nikome nikomu nikim nigdje nigde nikud nikuda nikako nimalo nipošto
    nijedan nijedna nijedno nijednog nijednu nijednom nijedne nikakav nikakva nikakvo nikakve nikakvu
    nikakvog nikakvih nikakvi bez jedva teško rijetko retko osim
    нити није нисам ниси нисмо нисте нису нећу нећеш неће нећемо нећете немам немаш нема немамо немате
    немају немој немојте никад никада ништа нико никог никога ником нигде никако ниједан ниједна ниједно
    никакав никаква никакво једва осим
"""
_NORWEGIAN = """
    ikke ikkje ei ej nei aldri ingen intet inga inkje ingenting ingensteds ingenlunde uten utan verken
    hverken korkje neppe knapt sjelden sjeldan unntatt
"""
_MALAY = """
    tidak tak bukan belum jangan tanpa tiada takkan tidaklah bukanlah belumlah janganlah tidakkah
    bukankah nggak ngga enggak engga gak ga gk kagak ndak tdk blm bkn jgn usah kurang jarang mustahil
    kecuali takde xde
"""
_LISTS = {
    "en": """
        no not never none nothing nobody noone nowhere neither nor cannot without unless hardly barely
        scarcely seldom rarely nope nah naw nay non nil naught nought nothin nuthin nuttin nvr neva nt
        dunno donno dun aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt mightnt mustnt
        neednt oughtnt shant shouldnt wasnt werent wont wouldnt didn doesn isn wasn couldn wouldn
        shouldn hasn hadn aren weren don didnot donot doesnot dosent doesent dident havnt wasent idk
        nevermore nowt cannae didnae dinnae except lack lacks lacked lacking unable
    """,
    "de": """
        nicht nichts nix nich nein nee nö nie niemals nimmer niemand niemanden niemandem niemandes nirgends
        nirgendwo nirgendwohin ohne kein keine keinen keinem keiner keines keins keinerlei keinesfalls
        keineswegs keinmal mitnichten weder noch kaum selten außer net ned nöd nit
    """,
    "nl": """
        niet niets niks nee neen geen geeneen geenszins nooit nimmer niemand niemands nergens zonder noch
        nauwelijks amper zelden tenzij evenmin allerminst behalve
    """,
    "af": "nie nee geen g'n nooit niks niemand nêrens sonder moenie skaars selde tensy nóg behalwe",
    "sv": """
        inte ej icke nej nä aldrig ingen inget inga intet ingens ingenting ingenstans ingendera ingalunda
        utan varken knappast knappt sällan utom
    """,
    "da": """
        ikke ik ej nej aldrig ingen intet ingens ingenting ingensteds ingenlunde uden hverken næppe knap
        knapt sjældent medmindre undtagen
    """,
    "no": _NORWEGIAN,
    "nn": _NORWEGIAN,
    "is": """
        ekki ei eigi nei aldrei enginn engin ekkert engan enga engum engri engu einskis engrar engir engar
        engra hvergi hvorki né án varla sjaldan nema neinn nein neitt neinum neina neinu hvorugur hvorug
        hvorugt
    """,
    "fr": """
        ne pas non ni jamais rien aucun aucune aucuns aucunes aucunement sans nul nulle nuls nulles
        nullement guère personne plus point peine rarement sauf nan
    """,
    "es": """
        no ni nunca jamás nada nadie ningún ninguno ninguna ningunos ningunas sin tampoco apenas siquiera
        salvo excepto
    """,
    "pt": """
        não nem nunca jamais nada ninguém nenhum nenhuma nenhuns nenhumas sem tampouco sequer mal
        raramente exceto num ñ
    """,
    "it": """
        no non né mai niente nulla nessuno nessuna nessun senza neanche nemmeno neppure mica affatto
        appena raramente tranne nn alcun alcuno alcuna
    """,
    "ca": "no ni mai res ningú cap gens gaire sense tampoc pas enlloc penes excepte",
    "gl": "non nin nunca xamais nada ningún ningunha ningúns ningunhas ninguén sen tampouco apenas",
    "ro": """
        nu n nici niciodată nicicând nimic nimica nimeni nimănui niciun nicio niciunul niciuna niciunui
        niciunei nicăieri nicidecum deloc fără abia rareori ba
    """,
    "pl": """
        nie ani nigdy nic nikt nikogo nikomu nikim niczego niczemu niczym nigdzie nijak bez beze żaden
        żadna żadne żadnego żadnej żadnemu żadnym żadną żadni żadnych żadnymi ledwo ledwie wcale brak
        rzadko bynajmniej
    """,
    "ru": "нет нету без безо едва вряд редко отнюдь кроме",
    "uk": "ні без ледве ледь навряд рідко крім ані жоден",
    "be": "не ні няма без бяз ледзь наўрад рэдка акрамя ані",
    "bg": "без едва рядко освен",
    "mk": "без одвај едвај ретко освен",
    "hr": _SOUTH_SLAVIC,
    "bs": _SOUTH_SLAVIC,
    "sr": _SOUTH_SLAVIC,
    "sl": """
        ne ni niti nisem nisi nisva nista nismo niste niso nimam nimaš nima nimava nimata nimamo nimate
        nimajo nočem nočeš noče nočeva nočeta nočemo nočete nočejo nikoli nikdar nič ničesar ničemer nihče
        nikogar nikomur nikjer nikamor nikakor noben nobena nobeno nobene nobenega nobenem nobenemu nobeni
        nobenih nobenim brez komaj redko razen
    """,
    "el": """
        δεν δε μην μη όχι ούτε μήτε ουδέ ποτέ τίποτα τίποτε κανείς κανένας κανέναν κανένα καμία καμιά
        καμίας καμιάς κανενός πουθενά καθόλου χωρίς δίχως άνευ μόλις σπάνια ουδείς ουδέν ουδεμία ουδέποτε
        ουδόλως διόλου εκτός
    """,
    "fi": """
        ei en et emme ette eivät eikä enkä etkä emmekä ettekä eivätkä eikö enkö etkö emmekö ettekö eivätkö
        eihän enhän ethän eipä enpä eiks älä älkää älköön älkäämme äläkä ettei etten ettet ettemme ettette
        etteivät ellei ellen ellet ellemme ellette elleivät jollei jollen jollet miksei vaikkei muttei
        ilman tuskin harvoin koskaan mikään mitään kukaan ketään missään lainkaan ollenkaan paitsi
    """,
    "hu": """
        nem ne sem se nincs nincsen nincsenek sincs sincsen sincsenek soha sose sosem sohasem sohase semmi
        semmit semmilyen semmiben semmire semmivel semmiképp senki senkit senkinek senkivel sehol sehova
        sehogy nélkül aligha alig ritkán mégsem mégse dehogy nehogy kivéve
    """,
    "id": _MALAY,
    "ms": _MALAY,
    "vi": "không chẳng chả chưa đừng chớ đâu chăng vô phi bất hề hiếm thiếu ko k hông kg khỏi",
    "tl": "hindi di hinde wala walang huwag wag ayaw ayoko ayokong hinding bihira ni",
    "hi": "नहीं नही नहि न ना मत बिना बगैर बग़ैर गैर कभी शायद मुश्किल",
    "ur": "نہیں نہ نا مت بغیر بنا بلا غیر کبھی شاید بمشکل نہی",
    "zh": " ".join(CHINESE_NEGATIONS),
}
#: The languages that have a list.
LISTED = frozenset(_LISTS)

# These are everyday words elsewhere, so each counts only in a text that has its language.
_LOCAL = "en et se n k ba plus point cap res mal num net nit ned brak ik ga mica kg di"

# Without their accents, some negations of other languages look like these English words.
_ENGLISH_LOOK_ALIKES = frozenset(["he", "an", "sense", "hong", "dung"])

_AFFIXED = re.compile(
    r"""
    n't\b | ^n' | ^(?:nie|zadn|niciun|senki|semmi|seho)
  | ^(?:не|ни|ні|ня|без|бес|жодн)
    """,
    re.VERBOSE,
)
_AFFIXED_IN = {
    "fi": re.compile(r"^(?:ei|ala|alk|ette|elle|jolle|epa)|(?:kaan|matta|ton|tonta|ttom\w{1,6})$"),
    "hu": re.compile(r"^(?:nelkul|sincs|nincs)|t(?:al|el|l)[ae]n"),
    "ro": re.compile(r"^ne"),
}
_HAN = re.compile(f"[{CHINESE_NEGATIONS}]")
_ACCENTS = re.compile("[\u0300-\u036f]")


def _plain(word: str) -> str:
    """The word without case and accents, as people often type it."""
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))


_BY_LANGUAGE = {
    language: frozenset(map(_plain, words.split())) for language, words in _LISTS.items()
}
_EVERYWHERE = frozenset().union(*_BY_LANGUAGE.values()) - set(_LOCAL.split())


def is_negation(word: str, language: str) -> bool:
    """Whether a word of a text in `language` negates, in that language or another with a list."""
    plain = _plain(word)
    if word.isascii() and language == "en" and plain.partition("'")[0] in _ENGLISH_LOOK_ALIKES:
        return False
    if _AFFIXED.search(plain) or _HAN.search(plain):
        return True
    if language in _AFFIXED_IN and _AFFIXED_IN[language].search(plain):
        return True
    own = _BY_LANGUAGE.get(language, ())
    return any(
        part in _EVERYWHERE or part in own
        for part in [plain, *re.split(r"[-'._\u2010\u2011]", plain)]
    )
