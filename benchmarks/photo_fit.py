"""What --photo-fit refuses among the edits that the strict recipe would try.

python benchmarks/photo_fit.py ../shared/visdial/photos.json ../shared/visdial/photos [ROUNDS] > edits.tsv
"""

import sys
from dataclasses import replace

import askew
from askew.attacks.recipes import strict
from askew.core.settings import AttackSettings, Setup
from askew.core.text import Utterance
from askew.engine.selection import select_rounds

MODEL = "google/siglip-base-patch16-224"


def main(data, photos, rounds="50"):
    recipe = strict(settings := AttackSettings(photo_fit=MODEL), "auto")
    for round_ in select_rounds(askew.load(data, images=photos), Setup(sample=int(rounds))):
        without, with_photo = (
            recipe.candidates(replace(round_.context, image=None), settings.max_changed),
            recipe.candidates(round_.context, settings.max_changed),
        )
        for word in without.sites([Utterance("question", None, round_.turn.question)]):
            kept = with_photo.of(word)
            for rewording in without.of(word):
                print(
                    "kept" if rewording in kept else "refused", round_.dialog.image_id, *rewording.sentences, sep="\t"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
