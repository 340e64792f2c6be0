"""What the elements of TEI and XHTML mean for the text around them."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINES = _names("br l line")
"""Blocks that a broken word may run out of."""
ROWS = LINES | _names("castItem cell item sp dd dt li td th")
"""Blocks that a reading text sets line by line, like those directly in them."""
BLOCKS = LINES | _names(
    "ab argument back body byline castItem cell closer dateline div docTitle epigraph figDesc front "
    "head item label lg list opener p row salute signed sp speaker stage table text titlePart trailer "
    "blockquote dd dt h1 h2 h3 h4 h5 h6 li ol td th tr ul"
)
"""Elements that begin and end a passage."""
IN_WORD = _names(
    "abbr add am anchor app c choice corr damage emph ex expan g hi lem m milestone mod orig pc rdgGrp reg "
    "restore retrace sic subst supplied surplus unclear a b em i small span strong sub sup u"
)
"""Elements that may hold part of a word."""
PHRASES = _names(
    "addName att bibl date email foreign forename geogName gi ident idno measure mentioned name num orgName "
    "persName phr placeName q quote ref roleName rs said seg soCalled surname term title val w"
)
"""The same, but where two of them touch they hold two words."""
BREAKS = _names("cb gb lb pb")
HYPHEN_BREAKS = _names("- hyphen hyphenated hyphenation hypheninword shy")
"""In lower case, what `rend` or `type` calls one of these that stands for a hyphen."""
WORD_BREAKS = HYPHEN_BREAKS | _names("inword nobreak worddiv")
"""The same for any that stands inside a word."""
ASIDES = _names("del figure fw note rdg")
"""Elements whose text stands outside the sentence around them."""
UNREAD = _names("del fw lem rdg")
"""Those that a reading text leaves out."""
VERBATIM = _names("code eg formula geo hyph kbd pron samp stress syll tag var")
"""Skipped elements whose text a sentence needs."""
MARKERS = _names(
    "addSpan certainty damageSpan delSpan fs handShift index interp interpGrp lacunaEnd lacunaStart metamark "
    "precision respons wit witDetail witEnd witStart"
)
"""Elements that say something about a place in the text, even inside a word."""
TOKENS = _names("pc w")
WRAPPERS = _names("app choice rdgGrp subst")
"""White space directly inside these is only indentation."""
WHOLE_TEXT = _names("TEI TEI.2 body html teiCorpus text")

NO_CHOICE = WRAPPERS | _names(
    "altIdent am att binaryObject c charName code constraint defaultVal depth dim egXML ex f formula g geo gi "
    "glyphName height ident idno interp localName locus m mapping measureGrp memberOf msName oRef "
    "outputRendition pRef postBox postCode series string tag unicodeName val value width xenoData"
)
"""Where TEI allows text or parts of words, but no `choice`."""
TAKE_CHOICE = (IN_WORD | PHRASES | _names("ab cl head item l line p rdg s speaker stage")) - NO_CHOICE
"""Where it is known to allow one, even if no text stands there."""
IN_ORIG = (IN_WORD | PHRASES | BREAKS | _names("gap space")) - _names("lem rdgGrp")
"""What it allows in `orig`."""
BESIDE_CHOICE = ASIDES | MARKERS
"""What belongs to both spellings, and would be lost to `reg` in an `orig`."""
