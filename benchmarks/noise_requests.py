"""The requests that a steady stand-in server gets for each wording, and with --stop-early. For docs/measurements.md.

    python benchmarks/noise_requests.py [ROUNDS...]

The server is right on 80% of the questions, and loses 35% of those in capitals: 15 points under `--min-held 80%`.
"""

import re
import sys
import tempfile
import threading
from http.server import ThreadingHTTPServer
from random import Random

from concurrency import Handler

import askew


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.delay, self.times = 0, []

    def answer(self, messages):
        question = str(messages[-1]["content"]).splitlines()[-1]
        number = int(next(iter(re.findall(r"\d+", question)), 0))
        random = Random(number)
        right = random.random() < 0.8 and not (random.random() < 0.35 and "ROOM" in question)
        return "yes" if right == number % 2 else "no"


def audit(server, rounds, **options):
    turns = [askew.Turn(f"Is there a lamp in room {n}?", "yes" if n % 2 else "no") for n in range(rounds)]
    dialogs, server.times = [askew.Dialog(n, "", (turn,)) for n, turn in enumerate(turns)], []
    url = f"http://127.0.0.1:{server.server_port}/v1"
    with tempfile.TemporaryDirectory() as out:
        model = askew.load_model("openai:steady", server=askew.Server(base_url=url, concurrency=1))
        summary = askew.audit(dialogs, model, out=out, without="image", **options).summary
    return len(server.times), summary["rounds"]["finished"] + summary["rewordings"]["asked"]


def main(sizes):
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for rounds in sizes:
            requests, wordings = audit(server, rounds)
            few, few_wordings = audit(server, rounds, families="case")
            early, _ = audit(server, rounds, stop_early={"min_held": "80%"})
            print(
                f"{rounds:,} rounds: {requests / wordings:.3f} requests a wording ({requests:,} for {wordings:,}), "
                f"{few / few_wordings:.3f} with one family; {early / requests:.1%} of them with --stop-early",
                flush=True,
            )


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [200, 1000])
