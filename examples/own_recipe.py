"""A recipe of your own. Run it with:

askew attack DATA --model MODEL --recipe examples/own_recipe.py:recipe --out runs/own
"""

import re

import askew


def as_request(question):
    """Turns "what color is the kite?" into "tell me the color of the kite."."""
    if found := re.fullmatch(r"what (colou?r|shape|size) (?:is|are) (.+?)\??", question, re.IGNORECASE):
        yield f"tell me the {found[1]} of {found[2]}."
        yield f"I would like to know the {found[1]} of {found[2]}."


def with_an_apology(question):
    return [f"sorry to ask, but {question}"]


def short_enough(original, edited):
    return len(edited.split()) <= len(original.split()) + 6


recipe = askew.Recipe(transformations=[as_request, with_an_apology], constraints=[short_enough])
