import gc
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import cheeger

DTYPES = [bool, "u1", "i2", "i8", "u8", "f2", "f4", "f8", ">f8", np.longdouble, object]


def dense(graph):
    return cheeger.adjacency_matrix(graph).toarray()


def layouts(matrix):
    rows, columns = matrix.shape
    spaced = np.zeros((2 * rows, 3 * columns), matrix.dtype)
    spaced[::2, ::3] = matrix
    unaligned = np.zeros(matrix.nbytes + 1, "u1")[1:].view(matrix.dtype).reshape(matrix.shape)
    unaligned[:] = matrix
    record = np.zeros(matrix.shape, [("flag", "u1"), ("value", matrix.dtype)])
    record["value"] = matrix
    frozen = matrix.copy()
    frozen.flags.writeable = False
    backwards = matrix[::-1, ::-1].copy()[::-1, ::-1]
    fortran = np.asfortranarray(spaced)[::2, ::3]
    plain = [np.asfortranarray(matrix), matrix.tolist(), pd.DataFrame(matrix), frozen]
    return [*plain, spaced[::2, ::3], fortran, backwards, unaligned, record["value"]]


@pytest.mark.parametrize("dtype", DTYPES)
def test_dense_types(cliques, dtype):
    assert_array_equal(dense(cliques.astype(dtype)), cliques)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_layouts(cliques, blobs, dtype):
    for matrix in layouts(cliques.astype(dtype)):
        assert_array_equal(dense(matrix), cliques)
    points = blobs[0].astype(dtype)
    expected = cheeger.nearest_neighbours(points, 3).indices
    for table in layouts(points):
        assert_array_equal(cheeger.nearest_neighbours(table, 3).indices, expected)


def test_broadcast_array():
    assert_array_equal(cheeger.degrees(np.broadcast_to(2.0, (70, 70))), np.full(70, 138))


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("dtype", [bool, "i8", "f4", "f8"])
def test_sparse_formats(cliques, format, kind, dtype):
    assert_array_equal(dense(kind(cliques.astype(dtype)).asformat(format)), cliques)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("types", [("i8", "i8"), ("i4", "i8"), ("i8", "i4"), ("u2", "u2")])
def test_index_types(cliques, kind, types):
    matrix = kind(cliques)
    matrix.indices, matrix.indptr = matrix.indices.astype(types[0]), matrix.indptr.astype(types[1])
    assert_array_equal(dense(matrix), cliques)


def test_unsorted_repeated_and_zero_entries_are_read_and_left_alone():
    values, columns = [1.0, 2, 3, 0, 2, 4], [2, 1, 2, 2, 0, 0]
    matrix = sparse.csr_array((values, columns, [0, 3, 5, 6]))
    assert_array_equal(dense(matrix), [[0, 2, 4], [2, 0, 0], [4, 0, 0]])
    found = cheeger.nearest_neighbours(matrix, 1, metric="euclidean")
    assert_allclose(found.distances.ravel(), [24**0.5, 2, 2], rtol=1e-6)
    assert (matrix.data.tolist(), matrix.indices.tolist()) == (values, columns)


@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
def test_sparse_points(format):
    words = sparse.block_diag([sparse.random_array((40, 30), density=0.3, rng=i) for i in range(3)])
    result = cheeger.cluster_points(words.astype("f4").asformat(format), 3)
    assert_array_equal(result.labels, np.repeat(range(3), 40))


def test_contiguous_arrays_are_not_copied():
    points = np.random.default_rng(0).random((4000, 25))
    matrix = sparse.diags_array([np.ones(49_999)] * 2, offsets=[-1, 1], format="csr")
    wide = sparse.csc_array(matrix, dtype="f4")
    wide.indices, wide.indptr = wide.indices.astype("i8"), wide.indptr.astype("i8")
    tables = points, np.asfortranarray(points, "f4")
    tracemalloc.start()  # It sees NumPy's memory, and not the library's.
    results = [cheeger.kmeans(table, 2, max_iterations=1, starts=1).labels for table in tables]
    results += [cheeger.degrees(matrix), cheeger.laplacian_matrix(wide).data]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000
    assert not any(array.flags.owndata for array in results)


def test_arrays_outlive_their_result(cliques):
    values = cheeger.laplacian_spectrum(cliques, 24, laplacian="combinatorial").values
    gc.collect()
    assert_allclose(values, np.linalg.eigvalsh(np.diag(cliques.sum(0)) - cliques), atol=1e-9)


def test_networkx_names_come_back(teams):
    result = cheeger.spectral_clustering(teams)
    assert result.names == list(teams)
    assert result.as_sets() == [{f"{team}{i}" for i in range(6)} for team in "dbca"]
    assert result.as_dict()["c3"] == 2
    assert cheeger.local_cluster(teams, ["a2"], max_nodes=8).nodes == [f"a{i}" for i in range(6)]
    assert sorted(cheeger.spectral_ordering(teams)) == sorted(teams)


def test_whole_numbers_in_networkx_are_names():
    graph = nx.path_graph([30, 2, 1, 0])
    assert cheeger.volume(graph, [30]) == 1
    assert cheeger.volume(graph, [1]) == 2
    sides = pd.Series([0, 0, 1, 1])
    assert cheeger.evaluate(nx.path_graph([0, 2, 1, 3]), sides).edge_cut == 3
    assert cheeger.modularity(graph, iter([[0, 1], [2, 30]])) == pytest.approx(1 / 6)


def test_networkx_weights():
    graph = nx.MultiGraph([(0, 1, {"weight": 2}), (0, 1, {"trips": 5}), (1, 1), ((2, 3), 1)])
    graph.add_node("alone")
    assert_array_equal(cheeger.degrees(graph), [3, 4, 1, 0])
    assert_array_equal(cheeger.degrees(cheeger.Graph(graph, weight="trips")), [6, 7, 1, 0])
    assert_array_equal(cheeger.degrees(cheeger.Graph(graph, weight=None)), [2, 3, 1, 0])
    assert_array_equal(cheeger.degrees(graph.subgraph([0, 1])), [3, 3])


def test_direction_must_be_waived():
    graph = nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")])
    with pytest.raises(ValueError, match="symmetrize"):
        cheeger.degrees(graph)
    assert_array_equal(cheeger.degrees(cheeger.symmetrize(graph)), [1, 1.5, 0.5])


def test_frames_as_graphs(teams):
    expected = sorted(cheeger.spectral_clustering(teams).as_sets(), key=min)
    square = nx.to_pandas_adjacency(teams)
    mostly_zeros = square.astype(pd.SparseDtype(float, 0))
    frames = square, square[sorted(teams)], square.reset_index(drop=True), mostly_zeros
    for frame in *frames, square.convert_dtypes(), nx.to_pandas_edgelist(teams):
        assert sorted(cheeger.spectral_clustering(frame).as_sets(), key=min) == expected


def test_edges_add_up():
    graph = cheeger.Graph.from_edges(["x", "y", "y"], ["y", "x", (7, 1)], [1, 2, 4])
    assert graph.names == ["x", "y", (7, 1)]
    assert_array_equal(cheeger.degrees(graph), [3, 7, 4])


def test_frames_as_points(blobs):
    frame = pd.DataFrame(blobs[0], index=[f"cell{i}" for i in range(150)])
    labels = pd.Series(cheeger.cluster_points(frame).as_dict())
    assert labels.index.equals(frame.index)
    assert cheeger.adjusted_rand_index(labels, blobs[1]) == 1


def test_forms_of_labels(teams, clique_labels):
    by_name = {name: name[0] for name in sorted(teams)}
    sets = [{name for name in teams if name[0] == team} for team in "abcd"]
    series = pd.Series(by_name, dtype="category")
    result = cheeger.spectral_clustering(teams)
    for labels in by_name, sets, series, result, clique_labels << 40, -0.5 * clique_labels:
        assert cheeger.modularity(teams, labels) == pytest.approx(
            nx.community.modularity(teams, sets)
        )
        assert_array_equal(cheeger.evaluate(teams, labels).labels, clique_labels)
        assert cheeger.adjusted_rand_index(result, labels) == 1


def test_forms_of_sets(cliques):
    for nodes in range(6), set(range(6)), np.arange(6, dtype="u8"), np.arange(24) < 6:
        assert cheeger.cut_size(cliques, nodes) == 2
    assert cheeger.volume(cliques, []) == 0
