# ruff: noqa: RUF001
"""The words, other than negations, that evening treats apart."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CHINESE_NEGATIONS = "不没沒无無非未别別勿莫否毋甭弗唔冇"
CHINESE_NUMERALS = "零〇一二两兩三四五六七八九十百千万萬亿億半"

#: English, French, German and Spanish. Those that double as an article are left out.
NUMBER_WORDS = _words("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred
    thousand million billion trillion half twice percent minus
    zéro deux trois quatre cinq sept huit neuf dix onze douze vingt trente quarante cinquante soixante
    cent mille null zwei drei vier fünf sechs sieben acht neun zehn zwölf zwanzig hundert tausend
    cero dos tres cuatro cinco seis siete ocho nueve diez veinte cien mil
""")

#: After a number, these keep their case: 5 mW is not 5 MW.
UNITS = _words("""
    mw kw gw mv kv ma mah wh kwh mwh gwh hz khz mhz ghz pa kpa mpa gpa kb mb gb tb pb kib mib gib kbps
    mbps gbps mbit gbit mm cm km nm pm mg kg ng ml dl cl ms ns mj kj kn mn mol mmol db cal kcal mt
    msv sv gy pf nf mf mh usd eur gbp chf jpy cny iu hp psi rpm btu mmbtu
""")

#: Their capitals change their meaning, so each stays as written unless it is part of a shout.
ACRONYMS = _words("""
    us it who aids led sat act pin ram un eu am pm sad add ace cat pet salt ice era gap swift map
    mw mb gb mm ml ma mpa mj ms
""")
#: The same holds for their first letter.
HOMOGRAPHS = _words("""
    may march august polish turkey china
    sie ihr ihre ihren ihrem ihrer ihres ihnen essen leben weg recht morgen
""")

#: A full stop after one of these never ends a sentence.
TITLES = _words("""
    mr mrs ms dr prof st mt sr sra srta mme mlle hr fr gen sen gov rev lt col sgt capt vs cf viz
    bzw vgl sog ggf evtl inkl
""")
#: After one of these it does only where the next word clearly starts one.
ABBREVIATIONS = _words("""
    etc al inc ltd co corp jr approx appt dept univ assoc ave blvd rd est ca fig figs eq eqs sec sect
    ch chap vol pp ed eds ref refs tab thm resp incl esp avg min max mins hrs ft lb lbs oz tel ext nos
    nr jan feb apr jun jul aug sep sept oct nov dec eg ie abb usw bspw kap str env av pág núm ecc osv
    dvs bl tzw np itd itp tzn tj др пр см стр рис ул им руб тыс млн напр гг проф
""")
#: These are abbreviations only before a number.
BEFORE_NUMBERS = _words("no art mar op par")

#: The languages that write the third as "3.".
ORDINAL_STOPS = _words("de da no nn fi et is cs sk sl hr bs sr hu pl lv tr")

#: A line that ends in one of these is not the end of its sentence.
CONNECTIVES = _words("""
    the a an of to and or but not for with from by at in on that is are was were be been have has had
    will would my your our their his its as if I we don't can't won't didn't doesn't isn't
    le la les de des du et que der die das und el los y
""")

# Only those that are no other word without their apostrophe, as "well" and "its" are.
_CONTRACTIONS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't
    shouldn't wasn't weren't won't wouldn't i'm i've you're you've you'll you'd they're they've they'll
    they'd we've he's she's that's what's there's here's where's who's it'll would've could've should've
"""
_VARIANTS = {
    "you": "u",
    "through": "thru",
    "though": "tho",
    "although": "altho",
    "because": "cuz coz bcoz becuz bcuz becoz",
    "people": "ppl",
    "please": "pls plz",
    "thanks": "thx thanx thnx",
    "okay": "ok",
    "tonight": "tonite",
    "night": "nite",
    "what": "wut",
    "was": "wuz",
    "about": "abt",
    "really": "rly",
    "probably": "prolly",
    "tomorrow": "tmr tmrw tommorow tommorrow tomorow",
    "something": "somethin sumthin sumthing",
    "nothing": "nothin nuthin",
    "anything": "anythin",
    "going": "goin",
    "doing": "doin",
    "getting": "gettin",
    "talking": "talkin",
    "anyway": "anyways neway neways anywayz",
    "until": "til untill",
    "love": "luv",
    "yeah": "yeh",
    "definitely": "definately",
    "weird": "wierd",
    "toward": "towards",
    "among": "amongst",
    "favorite": "favourite",
    "color": "colour",
    "realize": "realise",
    "realized": "realised",
}
#: These variants are words of another language, and stay as written beside other words of it.
FALSE_FRIENDS = {"im": "de", "dont": "fr", "u": "nl", "til": "da"}
#: The usual spelling of an English word, by its other spellings.
SPELLINGS = {word.replace("'", ""): word for word in _CONTRACTIONS.split()} | {
    variant: word for word, variants in _VARIANTS.items() for variant in variants.split()
}
