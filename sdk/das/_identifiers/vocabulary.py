"""Short lists of words that steer the recognisers, all in lower case."""

import re

#: A word of a script that has capitals.
WORD = re.compile(r"[A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0386-\u0586\u1e00-\u1fff]+")


def words(listing: str) -> frozenset[str]:
    """Turn words that are separated by white space into a set."""
    return frozenset(listing.split())


CALENDAR = words("""
    monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays
    thursdays fridays saturdays sundays mon tue tues wed weds thu thur thurs fri sat sun january
    february march april may june july august september october november december jan feb mar
    apr jun jul aug sep sept oct nov dec christmas xmas easter halloween ramadan diwali hanukkah
    eid januar februar mai juni juli""")

#: Words that the lists of names hold, or the dictionaries lack, but that seldom mean a person.
NO_PERSON = words("""
    god gods lord allah christ jesus satan santa english french german dutch irish welsh danish
    roman latin arab asia africa europe america britain england scotland wales holland mom mum
    mommy mama dad daddy papa grandma grandpa granny nana ok okay lol omg btw haha hehe hah heh
    hmm umm ugh meh yay yah yeh yea ya yo im ive id dont cant didnt thats gonna wanna gotta
    kinda dunno cuz coz lah leh lor liao bla blah aww ciao hola adios amen etc info amazon apple
    google yahoo windows linux ubuntu python java excel zoom moodle canvas slack github gitlab
    overleaf matlab pytorch numpy scipy keras jupyter arxiv latex firefox gmail spiderman kaggle
    docker kubernetes stata qualtrics panopto piazza turnitin gradescope kahoot quizlet coursera
    ford honda toyota nissan tesla dell sony disney nike pepsi ikea lenovo asus bosch siemens
    fender yamaha ibanez epiphone behringer shure korg strat stratocaster telecaster xbox ebay
    walmart starbucks mcdonalds xanga bayes markov fourier poisson bonferroni likert softmax
    llama alzheimer parkinson covid lemma dropout univ dept mgr grüßen grüße gruß groetjes groeten
    bedankt pozdrawiam abraço abraços obrigado obrigada atenciosamente saludos cordialement hilsen
    hälsningar mvh terveisin saluti grazie gracias jira ableton farsi holocaust thx thnx rgds""")

#: Names that are everyday words too, though their inflections are too rare to show it.
EVERYDAY_NAMES = words("""
    will west north south east summer winter autumn spring church green gray grey miles
    christian glass smart faith moon golden fox snow max flowers branch grace rice bush mac dean
    pope wolf rob eve clay bass mercy destiny sandy earl metro chuck ash sunshine marvel rocky
    par delta silk butler freely petty sunny martial junk essence heck tan salmon chin bent
    amber curry ginger plaza trinity champagne stern moss holly teddy abbey karma saga marsh
    hardy ivory genesis marina ivy atlas watts bliss velvet bravo polo flint iris heath jack
    nick pearl ruby olive hazel willow sage robin bean brook brooks pepper honey harmony charity
    cookie ebony maple lily violet""")

#: Well-known places that Faker's lists lack, or have only as names.
PLACES = words("""
    houston dallas atlanta boston seattle portland philadelphia miami orlando baltimore memphis
    vegas angeles francisco carolina dakota jersey hampshire hollywood brooklyn manhattan harlem
    columbia columbus cleveland pittsburgh berkeley stanford harvard princeton yale oxford
    cambridge bristol birmingham manchester liverpool leeds glasgow edinburgh milan munich
    münchen hamburg köln frankfurt geneva barcelona venice florence delhi mumbai beijing kong
    rico paso calgary sinai islam christians fifa nyc""")

#: Titles that only a name can follow.
TITLES = words("""
    mr mrs ms mx dr drs prof profs professor doctor sir dame madam mme mlle monsieur madame herr
    herrn frau señor señora sra srta signor signora dott dottor dottoressa professeur
    professeure profesor profesora professora professorin dra dhr mevr mevrouw meneer rev sgt
    capt lt профессор доктор господин госпожа проф κύριος κυρία κύριο καθηγητής καθηγήτρια""")

#: Words for people, which a name often follows and is never a part of.
ROLES = words("""
    miss tutor teacher lecturer instructor supervisor advisor adviser manager boss colleague
    coworker friend neighbour neighbor roommate classmate student nurse coach officer agent
    sister brother cousin aunt auntie uncle wife husband son daughter partner boyfriend
    girlfriend niece nephew ta assistant mentor postdoc president senator governor judge captain
    pastor father director chairman secretary minister mayor reviewer editor author dear hi
    hello hey thanks cc attn kollege kollegin dozent dozentin tutorin liebe lieber hallo cher
    chère bonjour merci danke""")

#: Offices by which people are addressed in place of a name, as in "Mr. Speaker".
OFFICES = words("speaker vice deputy prime chief ambassador chancellor chairwoman commissioner")

#: What people do, and things seldom do.
PERSON_VERBS = words("""
    said says told tells asked asks wrote writes replied answered explained explains thinks
    thought believes argues argued suggested mentioned promised agreed refused taught teaches
    helped phoned emailed gave knows knew wants wanted likes loves spoke met who et""")

#: What is mostly done to people.
PERSON_OBJECT_VERBS = words("ask asked tell told thank thanked met meet emailed phoned cc'd")

PARTICLES = words("""
    van von der den de del della di da dos das du la le ter ten bin binti ibn bint al el ben zu
    af op""")

DETERMINERS = words("""
    the a an my our your his their its this these those some any every each another new old no""")

#: A run of capitalised words with one of these names a place or a body.
PLACE_WORDS = words("""
    street avenue road boulevard square university college institute hospital airport station
    county city river valley island islands mountain mountains beach bay center centre museum
    library hotel theatre theater stadium mall inc corp corporation ltd llc gmbh company
    airlines bank academy school san los las st saint fort mount mt port lake new north south
    east""")

#: Nouns that a maker's or an inventor's name qualifies, as in "Pearson correlation".
THING_NOUNS = frozenset(
    noun + ending
    for noun in words("""
        algorithm architecture benchmark coefficient complexity corpus correlation criterion
        dataset decoder distance distribution divergence embedding encoder entropy equation
        estimator kernel matrix optimiser optimizer parser schema statistic test theorem tokenizer
        toolkit transformer treebank adapter amp amplifier app battery cable camera capo charger
        condenser guitar headphone headset keyboard laptop lens mic microphone mixer pedal pickup
        plugin preamp printer router software strap string tablet tuner ukulele""")
    for ending in ("", "s")
)

#: Words that make a line read as a sentence, and that end a name.
FUNCTION_WORDS = words("""
    i i'm i'll i've i'd me my we us our you your he him his she her it it's its they them their
    this that these those is are was were be been am has have had do does did not no never will
    would can could should must might but if so because when what why how who which there here
    please yes don't doesn't didn't isn't wasn't can't won't very too just all again ich wir ist
    sind nicht je nous est pas""")

LINKING_WORDS = words("the a an and or of in on at to for with by from as about vs")

JOB_WORDS = words("""
    professor prof lecturer reader fellow researcher scientist student candidate postdoc
    postdoctoral doctoral phd msc md director manager head chair dean officer engineer analyst
    assistant associate senior president vp ceo cto counsel specialist coordinator consultant
    administrator developer nurse teacher secretary lead editor accountant technician supervisor
    department dept faculty school university college institute laboratory lab centre center
    group division office hospital team unit ward sales inc corp ltd llc gmbh universität
    université universidad institut lehrstuhl tel phone fax mobile cell email mail ext""")
