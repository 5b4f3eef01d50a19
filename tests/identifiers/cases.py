"""Made-up texts, each with what scrubbing must leave of it."""

from das._identifiers import find_identifiers, replace_identifiers


def scrub(text, labels=(), **options):
    return replace_identifiers(text, find_identifiers([text], [labels], **options)[0])


def marked(listing):
    """Turn lines such as `Call «phone|555 0147».` into pairs of a text and its scrubbed form."""
    pairs = []
    for line in listing.strip().splitlines():
        first, *rest = line.strip().replace("¶", "\n").split("«")
        text = expected = first
        for piece in rest:
            finding, after = piece.split("»")
            kind, detail = finding.split("|", 1)
            text, expected = text + detail + after, f"{expected}[{kind}]{after}"
        pairs.append((text, expected))
    return pairs


STRUCTURED = marked(r"""
    I'm «handle|quietledger» on Twitter.
    Skype me at «handle|quiet_ledger7»
    Add me on Steam, «handle|xXledgerXx»
    Mail me at «email|odile.brack@example.org».
    有问题请联系«email|lin.ruoxi@example.org»谢谢。
    Write to «email|obrack at example dot org» soon.
    Write to «email|odile dot brack (at) example (dot) co (dot) uk» soon.
    Write to «email|obrack[at]example.org» or «email|tferrow @ example.org».
    Write to «email|obrack at example.org».
    Write to «email|obrack%40example.org» or «email|tferrow&#64;example&#46;org».
    Write to «email|иван@пример.рф» or «email|ｏｂｒａｃｋ＠ｅｘａｍｐｌｅ．ｏｒｇ».
    Look at «url|example.org» first.
    资料在«url|https://example.org/a»，我是三班的«name|林若溪»，觉得这门课太难了！！老师讲得太快。
    It is on [my page](«url|https://example.org/a_(b)?c=1») and «url|obrack.github.io/cv».
    See «url|brack-lab.de», «url|obrack.me» and «url|www.example.org/x».
    Ask «handle|@obrack», «handle|u/t_ferrow» or «handle|@tobin.ferrow».
    <span class="mention" data-user="«handle|obrack»">me</span> again
    [quote="«handle|tferrow», post:3, topic:12"]It works.[/quote]
    It is in /home/«handle|obrack»/data and C:\Users\«handle|Tobin Ferrow»\Desktop.
    My username is «handle|nightowl77» there.
    Call «phone|06 39 98 12 34».
    Ring «phone|07700 900456» or «phone|+44 (0)20 7946 0958».
    It is «phone|(202) 555-0147», «phone|202.555.0147» or «phone|555-0147».
    Try «phone|06.39.98.12.34», «phone|612 345 678» or «phone|030/1234567».
    It is «phone|12 34 56 78» on 2021-03-04 «phone|020 7946 0958».
    Write to «email|odile_at_example_dot_org» now.
    رقمي «phone|٠٥٠ ١٢٣ ٤٥٦٧»
    电话«phone|１３８００１３８０００»谢谢
    Call «phone|202-555-0147» 3 times.
    I am on ext. «phone|4471» today.
    It is «phone|five five five oh one four seven».
    Pay «bank|DE89 3704 0044 0532 0130 00» or «bank|GB29NWBK60161331926819» now.
    They charged «card|4111 1111 1111 1111» and the card ending in «card|4242».
    Staff number «number|7310000».
    My order #«number|48213» and ticket «number|INC-4821» are open.
    My student ID is «number|s1234567», and I quoted «number|AB-2021-00457» and «number|73179193».
    Meine Matrikelnummer ist «number|448213».
    From «ip|203.0.113.7» and «ip|2001:db8::8a2e:370:7334».
    See «orcid|https://orcid.org/0000-0002-1825-0097» or «orcid|0000-0002-1694-233X».
    Try «email|odile_at_example_dot_fr», «url|t.me/odile_knits» or «url|hxxps://brack[.]dev/cv».
    Clone «email|git@example.org»«url|:obrack/tool.git» first.
    Originally posted by «handle|bikerodile» and # TODO(«handle|tferrow»): fix it
    Use pager «phone|2291» or «phone|0 6 3 9 9 8 1 2 3 4» today.
    Pay BSB «bank|062-000» or «bank|bc1qexample0srrr7xfkvy5l643lydnw9re59gtzz» today.
    It says numero ordine «number|77120» and numer zamówienia «number|66123».
    It was hard. IBAN: «bank|GB29NWBK60161331926819»
    My licence plate is «number|AB12 CDE».
    I live at «address|14 Alder Grove».
    I live at «address|12 Mill Lane», «address|LS2 9JT».
""")

NAMES = marked("""
    «name|KOWALSKI» marked it unfairly.
    I sat next to «name|April» in class, and saw Auntie «name|May» later.
    I paid $5 to «name|Odile Brack», my TUTOR (honestly!!), and 10$ for the notes.
    «name|Zimmorpex Quonalmor» was late. «name|Quonalmor» never said why.
    «name|Tobin Ferrow»'s notes were better than «name|Ferrow»'s slides.
    I asked Dr. «name|Stone» and Prof «name|J. R. van der Meulen» about it.
    I asked «name|Ines Q. Marlow» and «name|Mark Brown» about it.
    We met «name|Odile Winter» there. «name|Winter» was kind.
    «name|Hope Baker» told us, and «name|Bill» agreed.
    We heard «name|Siobhán O'Neill-McKay» and «name|Nguyen Van An» speak.
    We heard «name|Oluwaseun Adeyemi», «name|Li Wei» and «name|Mohammed al-Rashid» speak.
    i went there with «name|sarah» and «name|odile brack» last week
    My name is «name|tobin ferrow» and I disagree.
    It was signed off by «name|ODILE BRACK» last week.
    It was signed off by «name|Odile BRACK» last week.
    My tutor «name|Sparrow» was late.
    Ask «name|OdileBrack», «name|Wren Hollow» or «name|zimmorpex quonalmor» about it.
    «name|NGUYEN» was the worst tutor
    «name|Paris» from HR called, so I spoke with «name|April» about it.
    Neither «name|Brown» nor «name|Patel» replied.
    My manager («name|Hunter») is absent, and «name|Will» doesn't listen.
    We watched «name|Okafor» test the rig, and I gave «name|Ferrow» software.
    I failed the «name|Tobin Ferrow» test in the «name|Velquo» CS101 class.
    שמעתי את ד״ר «name|לוי» היום
    الدكتور «name|أحمد» لم يشرح
    «name|Odile Brack»
    «name|Brack», «name|Odile»
    «name|王»老师很好，我叫«name|欧阳小雪»。
    昨日«name|田中»さんに会いました。
    Лекции читал «name|Иван Петров», и это было очень интересно.
    Το μάθημα του «name|Νίκου Παπαδόπουλου» ήταν πολύ καλό και χρήσιμο.
    Die Vorlesung von «name|Odile Brack» war gut, aber die Übungsblätter und die Prüfung waren zu schwer.
    Die Folien von Herrn «name|Koch» waren gut, und «name|Müller» hat die Fragen nicht beantwortet.
    C'est dommage, car «name|Odile Brack» n'a pas répondu à nos questions. J'ai attendu le prince.
""")

SIGNED_AND_CITED = marked("""
    It needs a control group. «signature|Regards, Odile Brack»
    The proof skips a step. «signature|Odile Brack»
    It is sound. «signature|Regards, Zimmorpex Quonalmor», «email|zq@example.org», «phone|+1 202 555 0100».
    we fixed the bicycle.¶ «signature|regards zimtor velquo» «email|z.v@example.org» «phone|+1 202 555 0142»
    that is all from me. «signature|cheers, tobin»
    It is fine.¶¶«signature|Best wishes,¶Dr Odile Brack (she/her)¶Lecturer, Chemistry¶University of Leeds»
    It is fine.¶¶«signature|Tobin Ferrow | Head of Sales | Acme Ltd»¶Tel: «phone|020 7946 0958»
    It is fine.¶¶«signature|Thanks,¶Hope»¶¶P.S. Bring the keys.
    It is fine. «signature|- O.B».
    It is fine. «signature|DF»
    «signature|Regards,¶Odile Brack»¶¶Also, the lamp is broken.
    It is fine.¶«signature|-- tferrow»
    It is fine.¶«signature|Groetjes, joop»
    It is fine.¶«signature|In solidarity,¶Ash»
    It is fine.¶«signature|Best,¶Rose» 🌹
    It is fine.<br>«signature|Regards,<br>Sandy»
    It is fine.¶> «signature|Regards,¶> Hunter»
    It is fine. /«signature|Per»
    Written by: «name|PAT LONG», and no one else.
    «signature|Reviewed by Ann Field, Imperial College London»
    I «signature|sign my reviews: Pat Long, Oxford»
    It is fine. «signature|Kind regards Odile Brack Head of Research Acme Ltd»
    It is fine. «signature|Respectfully submitted, John Q. Miller, MD, Mayo Clinic»
    It is fine. «signature|Best wishes from Leeds, Sue»
    It is fine. «signature|-- Ida Tarn, Google Research»
    It is fine. «signature|Thx - Rob»
    My co-authors and I («citation|Young, Park and Long, 2020») found the opposite.
    My student and I tried this in «citation|Rao & Bell 2022».
    Our group reported this («citation|Stone et al. 2022, JMLR»).
    It repeats a result of mine («citation|Brack 2016»).
    A paper from my lab («citation|Okafor et al., EMNLP 2023») has the data.
    As we argue in «citation|Brack and Lind (forthcoming)», it fails.
    We used this trick in «citation|Fox et al. (2021)».
    I read this in «name|Ferrow» et al. (2021).
    I have a paper on this, «citation|Brack 2020».
    In a study we ran («citation|Brack and Fox 2019») it failed.
    It is in my book «citation|The Quiet Ledger (2015)».
    Our own study («citation|Lancet 2019;393:1021-30») was larger.
    Add «name|O. Brack», «citation|"Fast Mixing"», «citation|COLT 2019» (my paper).
    My «citation|2019» article in «citation|Social Forces» says so.
    In earlier work with «name|Ferrow» («citation|TACL 2020»), I found no gain.
    Our paper titled «citation|Robust Parsing under Noise» does the same.
    Please cite my work «citation|"Sparse gates for long inputs"» («citation|ICML 2022»).
    We did this before. See «citation|Ferrow et al., 2019».
    This overlaps with our «citation|GraphMix» («citation|ACL'23»).
    Wie ich in «citation|Brack (2017)» gezeigt habe, stimmt das nicht.
    It repeats our earlier paper, «citation|Brack 2021».
    As I showed in («citation|Brack et al., 2021»), the bound is loose.
    See my paper «citation|"Sparse priors for small corpora"» («citation|ACL 2021»).
    We proved this in our recent preprint, «citation|arXiv:2103.01234».
    Compare our previous work «citation|[12]» on this.
    «citation|Stone and Ferrow (2020)», which I co-authored, says otherwise.
    The method of «name|Ferrow» et al. (2020) is faster.
""")

KEPT = (
    """
    From 2019-2021, and in 1998, 2004 2005 2006, on 2021-03-04 at 10:30, or 04.03.2021, or 12/05/2020.
    It cost $1,299.99, €1 250 000, 12.500.000 kr or 1500000 dollars.
    We got 0.853 0.850 0.912, 85.2 ± 0.3, p < 0.05, n = 1234567, F(2, 118) = 4.31 and 9/10.
    Use version 10.0.19045, v1.2.3.4, Python 3.11.7 or 5 mg/kg at 1920x1080, pp. 1234-1256.
    The RTX 4090, the i7-12700K, the SM57 and ISO 27001 are fine, like CVE-2021-44228.
    The error is +/-3 points, and sizes 128 256 512 1024 or 100-2000 were tried.
    if (!User.isAdmin) { count--; return a[i] != b[1::2]; } in main.py, README.md and model.fit(x)
    It was good.It was not cheap.in fact it cost a lot
    Honestly, it was fine. Frankly, no. Overall, good. Will it work? Hope so. Mark my words.
    Major Concerns And Open Questions
    Summary Of The Main Results
    On Monday and in May it was REALLY NOT GOOD, in London and in New York.
    I use Microsoft Excel, an iPhone and Google Docs, and the Bayesian model on ImageNet.
    The labs were good.¶Thanks for reading.
    The labs were good.¶Not recommended
    The labs were good. Best course ever
    The labs were good. Thanks, everyone
    The labs were good.¶Regards to the team are in order.
    We met @ 5pm, and looked at it in order to see 1500 of them.
    In my work I see this daily, and our results were fine in 2020.
    Die Vorlesung war gut, aber die Klausur und das Tutorium waren im Sommer viel zu schwer.
    这门课的内容很好，我是学生，觉得老师讲得太快，很高兴。
    See Lemma 3 and Appendix B. Results are weak. Typos abound.
    The Wilcoxon test, a Pearson correlation and the Winograd Schema were run on Mistral-7B.
    I restrung my Martin D-18 and a Breedlove C25, and sold the Peavey amp.
    Micromanagement is everywhere, and the N-gram Summarizer is slow.
    Pay is 45 000 - 52 000, the error is 0x80070005, and I used seed(1234567).
    الأستاذ لم يشرح الدرس
    Mr. Speaker, Mr. Vice President, I rise.
    To the Senate and House of Representatives:
    A Wilcoxon test would be better.
    I'm active on Twitter, and my book club meets in New York.
    My students and I met in Room 4 in 2020.
    Great product
    N/A
""".strip()
    .replace("\n    ", "\0")
    .replace("¶", "\n")
    .split("\0")
)
