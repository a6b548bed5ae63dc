"""Other ways to write or name the same thing."""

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
