"""One job of a library that is built on gensim. It knows nothing of fastw2v; libraries.py runs it both ways.

It prints the seconds of the library's own calls, and the accuracy of a classifier and of the commonest label.
"""

import json
import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

WORKERS = 2


def nodes(name, folder):
    import karateclub
    import node2vec

    graph = nx.from_pandas_edgelist(edges := pd.read_csv(folder / "edges.csv"), *edges.columns)
    labels = pd.read_csv(folder / "target.csv")["target"]
    if name in ("Diff2Vec", "Node2Vec"):  # Their own Python takes many minutes on the whole graph.
        graph = graph.subgraph(list(nx.bfs_tree(graph, 0))[:1000])
        graph, labels = nx.convert_node_labels_to_integers(graph, ordering="sorted"), labels[sorted(graph)]

    def fit():
        if name == "node2vec":
            walker = node2vec.Node2Vec(graph, dimensions=128, workers=1, quiet=True, seed=1)
            return walker.fit(window=5, min_count=1, epochs=1, workers=WORKERS).wv[list(map(str, sorted(graph)))]
        (model := getattr(karateclub, name)(workers=WORKERS)).fit(graph)
        return model.get_embedding()

    return fit, labels


def graphs(name, folder):
    import karateclub

    edges = json.loads((folder / "graphs.json").read_text())
    threads = [nx.from_edgelist(edges[str(i)]) for i in range(len(edges))]

    def fit():
        (model := karateclub.Graph2Vec(workers=WORKERS)).fit(threads)
        return model.get_embedding()

    return fit, pd.read_csv(folder / "target.csv")["target"]


def topics(name, path):
    from top2vec import Top2Vec

    reviews = pd.read_json(path, lines=True).sample(4000, random_state=0)

    def fit():
        model = Top2Vec(
            list(reviews.text), embedding_model="doc2vec", speed="fast-learn", workers=WORKERS, verbose=False
        )
        print(model.get_num_topics(), "topics, the first of them:", *model.topic_words[0][:8], file=sys.stderr)
        return model.document_vectors

    return fit, reviews.label


def entities(name, folder):
    from pyrdf2vec import RDF2VecTransformer, embedders, graphs, walkers

    bonds = pd.concat(pd.read_csv(folder / file, sep="\t") for file in ("train.tsv", "test.tsv"))
    graph = graphs.KG(str(folder / "mutag.owl"), skip_predicates={"http://dl-learner.org/carcinogenesis#isMutagenic"})

    def fit():
        embedder = getattr(embedders, name.partition("-")[2])(workers=WORKERS, epochs=10, vector_size=100)
        model = RDF2VecTransformer(embedder, [walkers.RandomWalker(2, None, random_state=1)])
        return np.array(model.fit_transform(graph, list(bonds.bond))[0])

    return fit, bonds.label_mutagenic


JOBS = dict.fromkeys(("DeepWalk", "Node2Vec", "Diff2Vec", "Role2Vec", "node2vec"), nodes)
JOBS |= {"Graph2Vec": graphs, "top2vec": topics, "pyRDF2Vec-Word2Vec": entities, "pyRDF2Vec-FastText": entities}

if __name__ == "__main__":
    fit, labels = JOBS[sys.argv[1]](sys.argv[1], Path(sys.argv[2]))
    began = time.perf_counter()
    vectors = fit()
    seconds, folds = time.perf_counter() - began, StratifiedKFold(3, shuffle=True, random_state=0)
    scores = cross_val_score(
        make_pipeline(StandardScaler(), LogisticRegression(alpha=10, max_iter=300)), vectors, labels, cv=folds
    )
    print(json.dumps([seconds, 100 * scores.mean(), 100 * labels.value_counts(normalize=True).max()]))
