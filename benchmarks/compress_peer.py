"""compress-fasttext's side of compress.py. It runs in an environment of its own, which has no fastw2v."""

import json
import sys
import time
from itertools import product
from pathlib import Path

import compress_fasttext
import numpy as np
from gensim.models.fasttext import FastTextKeyedVectors


def model_in(folder, job):
    arrays = np.load(folder / "model.npz")
    ngrams = arrays["ngrams"]
    model = FastTextKeyedVectors(ngrams.shape[1], job["min_n"], job["max_n"], len(ngrams))
    model.index_to_key, model.key_to_index = job["keys"], {key: row for row, key in enumerate(job["keys"])}
    model.vectors, model.vectors_vocab, model.vectors_ngrams = arrays["vectors"], arrays["own"], ngrams
    model.expandos["count"] = np.array(job["counts"])
    return model


def fitted(model, limit, qdim, path):
    """It takes numbers of rows and no size. As in `compress`, words come first, but leave room for n-grams."""
    per_word, per_ngram, fixed = qdim + 24, qdim + 10, 2 * 255 * 4 * model.vector_size
    words = min(len(model), int(0.7 * (limit - fixed) / per_word))
    ngrams = (limit - fixed - words * per_word) // per_ngram
    for _ in range(3):
        began = time.perf_counter()
        small = compress_fasttext.prune_ft_freq(model, words, ngrams, pq=True, qdim=qdim)
        small.save(str(path), separately=[])
        seconds, size = time.perf_counter() - began, path.stat().st_size
        if 0.97 * limit <= size <= 1.03 * limit:
            break
        ngrams += (limit - size) // per_ngram
    return small, {"qdim": qdim, "size": size, "seconds": seconds}


def main():
    folder = Path(sys.argv[1])
    job, results = json.loads((folder / "job.json").read_text()), []
    model = model_in(folder, job)
    for limit, bits in product(job["limits"], job["bits"]):
        small, result = fitted(model, limit, model.vector_size * bits // 8, folder / "peer.bin")
        arrays = folder / f"peer-{limit}-{bits}.npz"
        np.savez(arrays, vectors=small.vectors.unpack(), asked=np.array([small[word] for word in job["words"]]))
        results.append(result | {"arrays": str(arrays), "keys": small.index_to_key})
    (folder / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()
