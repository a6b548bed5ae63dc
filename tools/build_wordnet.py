"""Cut WordNet 3.0 down to the word relations that askew uses.

python tools/build_wordnet.py /usr/share/wordnet    # Debian's wordnet-base and wordnet-sense-index
"""

import gzip
import re
import sys
from pathlib import Path

TARGET = Path(__file__).parents[1] / "src/askew/english/wordnet.tsv.gz"
FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_TYPES = dict(zip("12345", "nvara", strict=True))
RELATIONS = ("@", "!", "&")  # broader, opposite, similar


def main(folder: Path) -> None:
    usage = {}
    for line in (folder / "index.sense").read_text().splitlines():
        key, offset, rank, count = line.split()
        word, kind = key.split("%")
        usage[word, SENSE_TYPES[kind[0]] + offset] = f"{rank}:{count}"

    senses = {}
    for kind, name in FILES.items():
        for line in (folder / f"data.{name}").read_text().splitlines():
            if line.startswith(" "):
                continue
            fields = line.split(" | ")[0].split()
            sense, size = kind + fields[0], int(fields[3], 16)
            members = [re.sub(r"\(.*", "", word) for word in fields[4 : 4 + 2 * size : 2]]
            # Names and long phrases are no substitutes. "TV" and "T-shirt" are not names.
            members = [w.lower() for w in members if not re.match(r"[A-Z][a-z]", w) and w.count("_") < 2]
            start = 5 + 2 * size
            pointers = [fields[i : i + 3] for i in range(start, start + 4 * int(fields[start - 1]), 4)]
            related = [[p.replace("s", "a") + o for symbol, o, p in pointers if symbol == r] for r in RELATIONS]
            if members:
                senses[sense] = [f"{w}:{usage.get((w, sense), '9:0')}" for w in dict.fromkeys(members)], related

    number = {sense: str(n) for n, sense in enumerate(senses)}
    lines = [
        "\t".join([sense[0], " ".join(members), *(" ".join(number[s] for s in r if s in number) for r in related)])
        for sense, (members, related) in senses.items()
    ]
    TARGET.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
