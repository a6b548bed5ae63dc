"""Whether a substitute may be read in another sense than the word that it replaces."""

from askew.english import wordnet
from askew.english.forms import base_forms
from askew.english.synonyms import are_synonyms
from askew.english.variants import plain_spelling

USUAL = 0.55  # the share of a word's uses from which a sense is what people take it to mean

# Model-written: words that mean quite different things in pictures. Only the picture tells which, and the check
# cannot see it. WordNet's counts are no help, since they come from prose, where a court is a tribunal.
_AMBIGUOUS = {
    "NOUN": """
        arm axis band bank bar base bat batter beam bed bill block board body boot bow bowl branch bridge bulb button
        cabinet can cape card case cast cell chest chip club coach column console counter course court crane crop deck
        diamond draft drawing drive earth fan field figure file film floor foot fork form frame game glass globe ground
        hand head hood horn iron jam key legend letter lid light line log mark mass match menu model mole monitor mount
        mouse mouth nail net note nut organ pad page palm park party pen pepper pipe pitch pitcher plant plot pole pool
        port post pot pupil race racket ram range record ring roll row ruler runner scale school seal sheet shower sign
        sink slide speaker spring squash staff stand star station stem story strip suit table tablet tag tank tap
        temple tie tip tissue toast toilet top track train trainer trunk volume watch wave web wing world yard
    """,
    "ADJ": """
        bright clear close cool dark deep dull fair fine flat free fresh hard left light live long low mean natural new
        open plain rare raw rich right rough sharp short smart soft solid sound square still straight sweet wild
    """,
    "VERB": """
        bear board charge draw dress drive fire fly hang land lead leave lie park pass pitch play point pose run serve
        set shoot sign stand strike swing train wave work
    """,
}
_BY_KIND = {kind: frozenset(listed.split()) for kind, listed in _AMBIGUOUS.items()}


def sense_fault(word: str, substitute: str, kind: str) -> str | None:
    """Both are in lower case, and `kind` is the word's coarse tag."""
    bases, others = ({each, *base_forms(each, kind)} for each in (word, substitute))
    if bases & others or plain_spelling(word) == plain_spelling(substitute) or are_synonyms(word, substitute):
        return None
    if bases & _BY_KIND.get(kind, frozenset()):
        return f'"{word}" has several senses, and "{substitute}" may be read as another one'
    own, theirs = wordnet.senses(word, kind), wordnet.senses(substitute, kind)
    shared = sum(share for number, share in own.items() if number in theirs)
    is_same = shared >= USUAL or are_synonyms(substitute, word)
    if kind == "NOUN" and not is_same and any(_built_on(base, other) for base in bases for other in others):
        return f'"{substitute}" is built on "{word}", but names something else or only a part of it'
    return None


def _built_on(word: str, other: str) -> bool:
    """As "handwriting" is on "writing", and "marker" on "marking"."""
    stem = word.removesuffix("ing").removesuffix("e")
    return " " not in other and len(stem) > 2 and (other.startswith(stem) or other.endswith(word))
