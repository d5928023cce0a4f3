import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

import cheeger as c

PATH = nx.to_numpy_array(nx.path_graph(4))
NAMED = nx.path_graph("abcd")


def with_entry(value, kind=np.asarray):
    matrix = PATH.copy()
    matrix[1, 2] = value
    return kind(matrix)


def damaged(**arrays):
    matrix = sparse.csr_array(PATH)
    for name, values in arrays.items():
        setattr(matrix, name, np.array(values, getattr(matrix, name).dtype))
    return matrix


DAMAGED = [
    damaged(indptr=[0, 1, 3, 5, 600]),
    damaged(indptr=[0, 5, 3, 5, 6]),
    damaged(indptr=[-9, 1, 3, 5, 6]),
    damaged(indptr=[0, 1]),
    damaged(data=[1]),
    damaged(indices=[1, 0, 2, 1, 3, 99]),
    damaged(indices=[1, 0, 2, 1, 3, -1]),
]

CASES = [
    (lambda: c.degrees(with_entry(np.nan)), r"entry \(1, 2\) is nan"),
    (lambda: c.degrees(with_entry(-1, np.asfortranarray)), r"entry \(1, 2\) is -1"),
    (lambda: c.degrees(with_entry(np.inf, sparse.csc_array)), r"entry \(1, 2\) is inf"),
    (lambda: c.degrees(with_entry(5, sparse.coo_array)), "symmetri"),
    (lambda: c.degrees(np.ones((2, 3))), "square"),
    (lambda: c.degrees(np.ones(3)), "two-dimensional"),
    (lambda: c.degrees(sparse.coo_array(np.ones(3))), "two-dimensional"),
    (lambda: c.degrees(None), "two-dimensional"),
    (lambda: c.degrees("friends.csv"), "only numbers"),
    (lambda: c.degrees([[0, 1], [1]]), "only numbers"),
    (lambda: c.degrees(PATH * 1j), "real numbers"),
    (lambda: c.degrees(sparse.csr_array(PATH * 1j)), "real numbers"),
    (lambda: c.degrees(np.ma.masked_equal(PATH, 1)), "masked"),
    (lambda: c.degrees(nx.Graph([(0, 1, {"weight": "far"})])), "only numbers"),
    (lambda: c.degrees(pd.DataFrame({"a": [1, 2, 3], "b": [2, 3, 4]})), "source and target"),
    (lambda: c.degrees(pd.DataFrame(PATH, list("abcd"), list("abce"))), "different names"),
    (lambda: c.degrees(pd.DataFrame({"source": [1, None], "target": [2, 3]})), "missing"),
    (lambda: c.Graph.from_edges([1, 2], [2, 3], [1]), "1 weights"),
    (lambda: c.spectral_clustering(np.empty((0, 0)), 1), "0"),
    (lambda: c.spectral_clustering(nx.Graph(), 1), "0"),
    (lambda: c.spectral_clustering(PATH, 5), "5"),
    (lambda: c.spectral_clustering(PATH, 2.5), "k is 2.5; it must be a whole number"),
    (lambda: c.spectral_clustering(PATH, np.float32(2.5)), "whole number"),
    (lambda: c.spectral_clustering(PATH, 2**70), "at most"),
    (lambda: c.spectral_clustering(PATH, 2, max_k=3), "cannot go with k"),
    (lambda: c.spectral_clustering(PATH, seed=-1), "seed is -1"),
    (lambda: c.spectral_clustering(PATH, threads=-1), "threads is -1"),
    (lambda: c.spectral_clustering(PATH, refine="no"), "True or False"),
    (lambda: c.spectral_clustering(PATH, rounding="qr"), "one of 'kmeans', 'pivoted_qr'"),
    (lambda: c.spectral_clustering(PATH, progress=3), "a function"),
    (lambda: c.cluster_embedding(PATH, np.ones((3, 2)), 2), "for 4 nodes"),
    (lambda: c.cluster_points(np.empty((0, 2))), "point"),
    (lambda: c.cluster_points(np.empty((5, 0))), "point|coordinate|column"),
    (lambda: c.cluster_points(with_entry(np.nan)), "row 1"),
    (lambda: c.cluster_points(pd.DataFrame({"x": [1, 2], "kind": ["a", "b"]})), "only numbers"),
    (lambda: c.cluster_points(c.Graph(PATH)), "cannot be a Graph"),
    (lambda: c.kmeans(np.ones((5, 2)), 2), "distinct"),
    (lambda: c.partition(PATH, None), "k is None"),
    (lambda: c.partition(PATH, 2, node_weights=[1, 2]), "weight"),
    (lambda: c.partition(PATH, 2, shares="even"), "shares"),
    (lambda: c.laplacian_spectrum(PATH, 2, start=np.ones((3, 2))), "start"),
    (lambda: c.laplacian_spectrum(PATH, 2, tolerance="fine"), "a number"),
    (lambda: c.smallest_eigenpairs(PATH, 2, mass=-np.eye(4)), "positive definite"),
    (lambda: c.smallest_eigenpairs(aslinearoperator(np.ones((2, 3))), 1), "square"),
    (lambda: c.local_cluster(NAMED, ["z"]), "no node is called 'z'"),
    (lambda: c.local_cluster(NAMED, "a"), "a collection"),
    (lambda: c.local_cluster(PATH, [2**32]), "outside"),
    (lambda: c.local_cluster(PATH, [4]), "outside"),
    (lambda: c.local_cluster(PATH, [0.5]), "whole numbers"),
    (lambda: c.modularity(PATH, [0, 1]), "labels"),
    (lambda: c.modularity(PATH, [0, 1, np.nan, 1]), "missing"),
    (lambda: c.modularity(NAMED, {"a": 1}), "'b' has no label"),
    (lambda: c.modularity(NAMED, [{"a", "b"}, {"b", "c", "d"}]), "exactly once"),
    (lambda: c.adjusted_rand_index([0, 1], [0]), "label"),
    (lambda: c.label_confidence(PATH, list("aabb")), "whole numbers"),
    (lambda: c.pixel_graph(np.ones(4)), "height"),
    (lambda: c.read_graph("no such file"), "no such file"),
    (lambda: c.read_graph(3), "a path or an open file"),
    (lambda: c.read_graph(io.BytesIO(b"a b 1\nb c 2\nc d \xff\n"), weight="3"), "line 3"),
    (lambda: c.read_graph(io.StringIO("a b -1\nb c 2\n")), 'negative="drop"'),
]


@pytest.mark.parametrize(("call", "message"), CASES)
def test_bad_input_is_named(call, message):
    with pytest.raises(c.InputError, match=message):
        call()


@pytest.mark.parametrize("matrix", DAMAGED)
@pytest.mark.parametrize("call", [c.spectral_clustering, c.kmeans, c.smallest_eigenpairs])
def test_damaged_sparse_matrices(call, matrix):
    with pytest.raises(c.InputError, match="damaged|outside"):
        call(matrix, 2)


def test_limits():
    with pytest.raises(c.LimitError, match="28"):
        c.exact_cut(nx.path_graph(40))
    assert issubclass(c.LimitError, ValueError) and issubclass(c.InputError, ValueError)


def test_unknown_option():
    with pytest.raises(TypeError, match="n_clusters"):
        c.spectral_clustering(PATH, n_clusters=2)
