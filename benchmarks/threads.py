"""How much faster several workers train than one, by the distance between the cores at the time."""

import argparse
from collections import defaultdict
from statistics import median

from hardware import describe_machine, round_trip_ns

from fastw2v import CallbackAny2Vec, Word2Vec

DISTANT = 200  # ns
MODES = {"Skip-gram": {"sg": 1}, "CBOW": {}, "CBOW, hierarchical softmax": {"hs": 1, "negative": 0}}


class Alternate(CallbackAny2Vec):
    """Epochs take turns with one worker and with several, so that a change in the host's load hits both."""

    def __init__(self, workers):
        self.workers, self.speedups = workers, defaultdict(list)

    def on_epoch_begin(self, model):
        model.workers = self.workers if len(model.loss_history) % 2 else 1
        self.before, self.began = round_trip_ns(), model.total_train_time

    def on_epoch_end(self, model):
        seconds, after = model.total_train_time - self.began, round_trip_ns()
        if model.workers == 1:
            self.alone = seconds
        elif (self.before > DISTANT) == (after > DISTANT):
            self.speedups[after > DISTANT].append((self.alone / seconds, after))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print(describe_machine())
    print("\n| Model | Round trip, ns | Speed-up | Pairs of epochs |\n" + "|---" * 4 + "|")
    for name, settings in MODES.items():
        turns = Alternate(args.workers)
        for _ in range(args.runs):
            Word2Vec(args.corpus, epochs=6, callbacks=[turns], **settings)
        for _, found in sorted(turns.speedups.items()):
            speedup, trip = map(median, zip(*found))
            print(f"| {name} | {trip:.0f} | {speedup:.2f}x | {len(found)} |", flush=True)


if __name__ == "__main__":
    main()
