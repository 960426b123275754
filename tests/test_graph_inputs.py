"""Every form of one graph gives the same nodes, edges and weights."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from fastw2v import RandomWalks
from fastw2v.support import tuning

PLAIN = {(1, 2): 1, (2, 10): 1}
WEIGHTED = {(1, 2): 0.25, (2, 10): 1}
NAMED = {("a", "b"): 1, ("b", "c"): 1}


def read(graph, directed=True, **options):
    """The nodes, and each edge's share of the greatest weight."""
    graph = io.BytesIO(graph.encode()) if isinstance(graph, str) else graph
    nodes, starts, targets, weights = RandomWalks(graph, directed=directed, **options)._graph
    nodes = nodes.tolist()
    pairs = zip(np.repeat(np.arange(len(nodes)), np.diff(starts)), targets)
    return nodes, {(nodes[a], nodes[b]): 1 if weights is None else weights[i] for i, (a, b) in enumerate(pairs)}


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("1 2\n2 10", PLAIN),
        ("# Nodes: 3, edges: 2\n# FromNodeId\tToNodeId\n1\t2\n\n# the end; or not\n2\t10\n", PLAIN),
        ("  1   2 # first\r\n2\t10  \r\n1 2\r\n", PLAIN),
        ("1 2 {}\n2 10 {'colour': 'red, or blue'}\n", PLAIN),
        ("1,2\r2,10\r", PLAIN),
        ("fan idol\n1 2\n2 10\n", PLAIN),
        ("\ufeffMy graph;\r\n;\r\nfan;idol\r\n1;2\r\n;\r\n2; 10\r\n", PLAIN),
        ('"","from","to"\n"1",1,2\n"2",2,10\n', PLAIN),
        ("Target,Source,Type\n2,1,Directed\n#3,4,Directed\n10,2,Directed\n", PLAIN),
        ("src,dst,time\n1,2,5\n2,10,900\n", PLAIN),
        ("1.000e+00 2.000e+00\n2.000e+00 1.000e+01\n", PLAIN),
        ("1|2\n2|10\n", PLAIN),
        ("1 2 0.5\n2 10 2\n", WEIGHTED),
        ("1 2\n2 10 4e0\n", WEIGHTED),
        ("% sym\n% 2 3 3\n1 2 1 1100\n2 10 4 1200\n", WEIGHTED),
        ("1 2 {'weight': 1}\n2 10 {'a': 7, 'weight': np.float64(4.0), 'b': 'c'}\n", WEIGHTED),
        ("1, 2, 1\n2, 10, 3\n2, 10, 1\n10, 1, 0\n", WEIGHTED),
        ("source;target;weight\n1;2;0,5\n2;10;2\n", WEIGHTED),
        ("source\ttarget\tweight\n1\t2\t1\n2\t10\t4\n", WEIGHTED),
        ("id,a,b,Edge Weight\n0,1,2,1\n1,2,10,4\n", WEIGHTED),
        ('{"source": 1, "target": 2, "weight": 0.5}\n{"source": 2, "target": 10, "weight": 2}\n', WEIGHTED),
        ("a b\nb c\n", NAMED),
        ('"a" "b"\n"b" "c"\n', NAMED),
        ("node1,node2\na,b\nb,c\n", NAMED),
        ("u v\nv w\n", {("u", "v"): 1, ("v", "w"): 1}),
        ("007 7\n7 NA\n", {("007", "7"): 1, ("7", "NA"): 1}),
        ("person,friend\nu1,u2\n", {("u1", "u2"): 1}),
        ("New York\tParis, TX\nRome\tOslo\n", {("New York", "Paris, TX"): 1, ("Rome", "Oslo"): 1}),
        ('from,to\n#tag,"a, b"\n', {("#tag", "a, b"): 1}),
    ],
)
def test_text_files(text, edges):
    assert read(text) == (sorted({node for edge in edges for node in edge}), edges)


@pytest.mark.parametrize("text", ["5\n1 2\n2 10\n", "1,2\n5\n2,10\n", "1,2,1\n5,,\n2,10,1\n", "1 2\n2 10\n5 NA\n"])
def test_a_node_without_edges(text):
    assert read(text) == ([1, 2, 5, 10], PLAIN)


def test_columns_can_be_named():
    text = "b,a,amount,weight\n2,1,1,7\n10,2,4,1\n"
    assert read(text, source="a", target="b", weight="amount")[1] == WEIGHTED
    assert read(text, source=1, target=0, weight=False)[1] == PLAIN
    assert read("1 knows 2\n2 likes 10\n", target=2, weight=False)[1] == PLAIN
    assert read("person friend\na b\nb c\n", header=True)[1] == NAMED


@pytest.mark.parametrize("seed", range(2))
def test_every_kind_of_graph_gives_the_same_walks(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "TEXT_BLOCK", 300)
    monkeypatch.setattr(tuning, "FILE_BLOCK", 300)
    graph = nx.gnm_random_graph(30, 150, seed, directed=bool(seed))
    graph.add_edge(3, 3)
    for number, (_, _, attributes) in enumerate(graph.edges(data=True)):
        attributes["weight"] = 1 + number % 4
    frame = nx.to_pandas_edgelist(graph).sample(frac=1, random_state=seed)
    frame.to_csv(tmp_path / "edges.csv")
    frame[:70].to_parquet(tmp_path / "first.parquet")
    frame[70:].to_csv(tmp_path / "rest.txt", sep=" ", header=False, index=False)
    nx.write_edgelist(graph, tmp_path / "edges.gz")
    matrix = nx.to_scipy_sparse_array(graph)
    forms = [frame, frame.to_numpy(float), pl.from_pandas(frame), frame.to_dict("records"), frame.to_dict("list")]
    forms += [matrix, sparse.lil_matrix(matrix), graph.edges(data="weight"), tmp_path / "edges.csv"]
    forms += [tmp_path / "edges.gz", [tmp_path / "first.parquet", tmp_path / "rest.txt"]]
    expected = list(RandomWalks(graph, 10, 2, 0.5, 2))
    for number, form in enumerate(forms):
        assert list(RandomWalks(form, 10, 2, 0.5, 2, directed=bool(seed))) == expected, number
    assert (matrix != nx.to_scipy_sparse_array(graph)).nnz == 0
    assert read(graph.edges) == read(frame, weight=False)


def test_an_undirected_edge_counts_once():
    assert read([(1, 2, 1), (2, 1, 1), (2, 3, 2)], False)[1] == {(1, 2): 0.5, (2, 1): 0.5, (2, 3): 1, (3, 2): 1}


def test_networkx_keeps_its_nodes():
    graph = nx.Graph([("7", 2**63)])
    graph.add_node(7)
    assert read(graph, None) == ([7, 2**63, "7"], {("7", 2**63): 1, (2**63, "7"): 1})


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ("", "no nodes"),
        ("# nothing\n", "no nodes"),
        ([], "no nodes"),
        (nx.Graph(), "no nodes"),
        ("1 2 -1\n", "the weight -1"),
        ("1,2,1\n2,3,\n", "no weight"),
        ("a knows b\nb knows c\n", "'b' as a weight"),
        ("1 2 0,5\n2 3 1,5\n", "'0,5' as a weight"),
        ("1 2\n2 3 4 5 6\n", "one edge"),
        ("1 2\n2 3\n3,4\n", "one edge"),
        ("1,2\n2,3\n3 4\n", "does not fit"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1\n", "mmread"),
        ("graph [\n  node [\n", "networkx"),
        (sparse.csr_array((2, 3)), "square"),
        (np.zeros((2, 9), int), "Transpose"),
        (np.ones((3, 3)), "adjacency"),
        ({"a": ["b", "c"], "b": ["a", "c"]}, "networkx.Graph"),
        ({1: [2, 3], 2: [4, 5]}, "networkx.Graph"),
        (nx.MultiDiGraph([(1, 2)]).edges, "multigraph itself"),
        (nx.grid_2d_graph(2, 2), "convert_node_labels"),
        (pd.DataFrame({"a": [1]}), "each end"),
        (5, "not a graph"),
    ],
)
def test_mistakes_are_named(graph, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read(graph)
