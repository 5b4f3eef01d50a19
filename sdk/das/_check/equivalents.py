"""English forms that can stand for one another, and where in a sentence that is safe.

A model wrote these tables. A word with a second sense, such as "till" or "cos", is left out or guarded.
"""

from dataclasses import dataclass

_SUBJECT = (
    r"(?:i|you|he|she|it|we|they|that|this|there|the|any\w*|every\w*|some\w*|my|your|his|her)"
)
_CONJUNCTION = r"(?:and|or|but|so|because|if|when|than|as|too|now|then|today|though)"
_CLAUSE_START = (
    r"(?:^|(?<=[.!?,;:] )|(?<=\n)|(?<=\band )|(?<=\bbut )|(?<=\bbecause )|(?<=\bthink ))"
)
_SENTENCE_START = r"(?:^|(?<=[.!?] )|(?<=\n))"


@dataclass(frozen=True)
class Equivalent:
    """A form, and the one that may take its place. An empty one drops it."""

    old: str
    new: str
    #: Patterns for what must stand around it. What they consume goes with it.
    before: str = ""
    after: str = ""


def _pairs(table: str) -> list[tuple[str, str]]:
    rows = (row.split("=") for row in table.replace("\n", ",").split(",") if row.strip())
    return [(old.strip(), new.strip()) for old, new in rows]


# Either may stand for the other.
_VARIANTS = _pairs("""
    colours=colors, coloured=colored, favourites=favorites, favour=favor, flavour=flavor, humour=humor
    honour=honor, labour=labor, neighbour=neighbor, neighbours=neighbors, behaviour=behavior
    neighbourhood=neighborhood, rumour=rumor, centre=center, theatre=theater, litre=liter, grey=gray
    organise=organize, organised=organized, organisation=organization, recognise=recognize
    recognised=recognized, apologise=apologize, analyse=analyze, criticise=criticize, defence=defense
    offence=offense, licence=license, travelling=traveling, travelled=traveled, cancelled=canceled
    jewellery=jewelry, pyjamas=pajamas, sceptical=skeptical, judgement=judgment, aeroplane=airplane
    learnt=learned, dreamt=dreamed, spoilt=spoiled, afterwards=afterward, e-mail=email
    everybody=everyone, anybody=anyone, somebody=someone, nobody=no one, alright=all right
    maybe=perhaps, maths=math, cannot=can't
""")
# The first is a rarer or chattier way to say the second, which has other uses too.
_SYNONYMS = _pairs("""
    whilst=while, amidst=amid, albeit=though, hitherto=until now
    oftentimes=often, frequently=often, seldom=rarely, utilize=use, utilise=use, utilized=used
    utilizing=using, commence=begin, commenced=started, purchased=bought, approximately=about
    prior to=before, in order to=to, in spite of=despite
    due to the fact that=because, nonetheless=still, nevertheless=still
    furthermore=also, moreover=also, additionally=also, subsequently=later, merely=only
    assistance=help, attempted to=tried to, automobile=car, telly=TV
    gonna=going to, kinda=kind of, sorta=sort of, outta=out of
    lotsa=lots of, lotta=lot of, alot=a lot, lemme=let me, gimme=give me, yep=yes, yup=yes, nope=no
    nah=no, btw=by the way, imo=in my opinion, imho=in my opinion, tbh=to be honest, b4=before
    idk=I don't know, b/c=because, w/o=without, w/=with, coz=because, 'cause=because, wif=with
    wat=what, wud=would, shud=should, juz=just, gud=good
    pics=pictures, pic=picture, fave=favorite, bday=birthday, hubby=husband
    thier=their, recieve=receive, seperate=separate, becuase=because, beleive=believe, teh=the
    realy=really, freind=friend, freinds=friends, wich=which, truely=truly, finaly=finally
""")
_NEGATED = _pairs("""
    don't=do not, doesn't=does not, didn't=did not, isn't=is not, aren't=are not, wasn't=was not
    weren't=were not, haven't=have not, hasn't=has not, hadn't=had not, won't=will not
    wouldn't=would not, couldn't=could not, shouldn't=should not
""")
_JOINED = _pairs("""
    I'm=I am, you're=you are, we're=we are, they're=they are, I'll=I will, we'll=we will
    you'll=you will, they'll=they will
""")
# "It's" may be "it has", and "I have a car" is seldom "I've a car". So each goes one way.
_SHORTENED = _pairs("it is=it's, that is=that's, there is=there's, he is=he's, she is=she's")
_LENGTHENED = _pairs("I've=I have, we've=we have, you've=you have, they've=they have")
_NOISES = "lol lmao rofl haha hehe heh um umm uh erm hmm omg ugh meh"
# These are fillers where they open a sentence and a comma follows.
_OPENERS = (
    "well,so,anyway,anyhow,basically,actually,honestly,seriously,okay,oh,hey,man,i mean,you know"
)
_ASIDES = ("you know", "I mean", "like")

# "Don't you?" and "than I am" have no other form.
_IN_A_STATEMENT = rf"(?! {_SUBJECT}\b)(?! only\b)(?![^.!?\n]{{0,200}}\?)"
_BEFORE_A_VERB = r"(?= (?:be|go|get|do|have|see|say|know|make|take|tell|love|try|find|keep|run)\b)"
_BEFORE_MORE = rf"(?= (?!{_CONJUNCTION}\b)\w)"

EQUIVALENTS = (
    *(Equivalent(*pair) for old, new in _VARIANTS for pair in ((old, new), (new, old))),
    *(Equivalent(old, new) for old, new in _SYNONYMS),
    *(
        Equivalent(*pair, after=_IN_A_STATEMENT)
        for short, long in _NEGATED
        for pair in ((short, long), (long, short))
    ),
    *(Equivalent(short, long) for short, long in [*_JOINED, *_LENGTHENED]),
    *(Equivalent(long, short, _CLAUSE_START, _BEFORE_MORE) for short, long in _JOINED),
    *(Equivalent(long, short, _CLAUSE_START, _BEFORE_MORE) for long, short in _SHORTENED),
    *(
        Equivalent(old, new, after=_BEFORE_A_VERB)
        for old, new in _pairs("wanna=want to, gotta=got to")
    ),
    Equivalent("&", "and", r"(?<=[a-z] )", r"(?= (?-i:[a-z]))"),
    Equivalent("ur", "your", after=r"(?= (?:own|mom|dad|life|friends?|name|blog|self)\b)"),
    *(Equivalent(word, "", _SENTENCE_START, r"[,.!]?(?: |$)") for word in _NOISES.split()),
    *(Equivalent(word, "", r"(?<=\w),? ", r"(?=[.!?,]|$)") for word in _NOISES.split()),
    *(Equivalent(words, "", _SENTENCE_START, r", (?=\w)") for words in _OPENERS.split(",")),
    *(Equivalent(words, "", r"(?<=\w), ", r",(?= \w)") for words in _ASIDES),
)
