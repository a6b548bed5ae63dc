"""Other ways to write or name the same thing."""

import re

from breame.spelling import get_american_spelling, get_british_spelling

from askew.english import wordnet

# American/British, for what photos tend to show. These are only proposed: the validity check does not know them.
_REGIONAL = """
airplane/aeroplane apartment/flat backpack/rucksack backyard/back_garden bathtub/bath bathroom/washroom
billboard/hoarding candy/sweets cellphone/mobile cilantro/coriander closet/wardrobe comforter/duvet cookie/biscuit
countertop/worktop crib/cot crosswalk/pedestrian_crossing diaper/nappy downtown/town_centre drapes/curtains
dresser/chest_of_drawers eggplant/aubergine elevator/lift eraser/rubber fall/autumn faucet/tap field/pitch
flashlight/torch freeway/motorway fries/chips frosting/icing garbage/rubbish gas/petrol guy/bloke highway/motorway
hood/bonnet intersection/junction mail/post mailbox/postbox mom/mum motorcycle/motorbike movie/film
napkin/serviette nightstand/bedside_table overpass/flyover pacifier/dummy pants/trousers pitcher/jug purse/handbag
railroad/railway restroom/lavatory shrimp/prawn sidewalk/pavement silverware/cutlery sneaker/trainer soccer/football
soda/fizzy_drink store/shop stove/cooker streetcar/tram stroller/pushchair sweater/jumper takeout/takeaway
trash/rubbish trashcan/dustbin truck/lorry trunk/boot vacation/holiday vest/waistcoat windshield/windscreen
wrench/spanner yard/garden zipper/zip zucchini/courgette
"""
_PAIRS = [pair.replace("_", " ").split("/") for pair in _REGIONAL.split()]
NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
).split()
_DIGITS = {word: str(value) for value, word in enumerate(NUMBER_WORDS)}
# Pairs that are one word in every sense. Others are not: check/cheque, story/storey, tire/tyre, meter/metre.
_REGULAR_DIFFERENCES = (("our", "or"), ("is", "iz"), ("ll", "l"))
_SAME_IN_EVERY_SENSE = re.compile(
    "gray|center|centimet|millimet|kilomet|liter|fiber|theater|airplane|aluminum|artifact|catalog|cozy|defense|offense"
    "|jewelry|mold|mustache|omelet|pajama|yogurt|woolen|pediatric|orthopedic|anemi|hemorrhag|edema|esophag|sulfur"
)


def british_spelling(word: str) -> str:
    """The word itself, unless it has a British spelling that is right whatever it means."""
    british: str = get_british_spelling(word)
    return british if _one_word(word, british) else word


def american_spelling(word: str) -> str:
    american: str = get_american_spelling(word)
    return american if _one_word(american, word) or word in ("tyre", "tyres", "kerb", "metre", "metres") else word


def _one_word(american: str, british: str) -> bool:
    if _SAME_IN_EVERY_SENSE.match(american):
        return True
    return any(american == new.join(british.rsplit(old, 1)) for old, new in _REGULAR_DIFFERENCES)


def regional_words(word: str) -> list[str]:
    return [other for pair in _PAIRS if word in pair for other in pair if other != word]


def spellings(word: str) -> list[str]:
    """British and American, with and without a hyphen or a space, and in digits or letters."""
    found = [get_british_spelling(word), get_american_spelling(word), _DIGITS.get(word, word)]
    found += [name for name, digits in _DIGITS.items() if digits == word]
    if "-" in word:
        found.append(word.replace("-", " "))
    elif len(word) < 20:
        apart = (word[:cut] + joint + word[cut:] for cut in range(1, len(word) - 2) for joint in " -")
        found += [other for other in apart if wordnet.senses(other)]
    return [other for other in dict.fromkeys(found) if other != word]


def plain_spelling(phrase: str) -> str:
    """Equal for two spellings of one word."""
    parts = phrase.lower().replace("-", " ").split()
    return "".join(_DIGITS.get(part) or get_american_spelling(part) for part in parts)
