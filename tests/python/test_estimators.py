import pickle

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster, manifold
from sklearn.base import clone
from sklearn.datasets import make_moons, make_swiss_roll
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import cheeger
from cheeger import SpectralClustering, SpectralEmbedding

pytestmark = pytest.mark.filterwarnings("ignore:Graph is not fully connected")

# Each affinity, and the table that it takes for new and for fitted points.
AFFINITIES = [
    ("nearest_neighbors", lambda new, old: new),
    ("nearest_neighbors", lambda new, old: sparse.csr_array(new)),
    ("rbf", lambda new, old: new),
    ("precomputed", lambda new, old: rbf_kernel(new, old, gamma=0.1)),
    ("precomputed_nearest_neighbors", pairwise_distances),
]


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@parametrize_with_checks(
    [SpectralClustering(), SpectralClustering(2, affinity="rbf"), SpectralEmbedding()]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_parameters_are_scikit_learns():
    assert SpectralEmbedding().get_params() == manifold.SpectralEmbedding().get_params()
    ours, theirs = SpectralClustering().get_params(), cluster.SpectralClustering().get_params()
    chosen = {"n_clusters": None, "affinity": "auto", "gamma": None, "n_neighbors": None}
    assert ours == theirs | chosen


def test_no_options():
    points, truth = make_moons(300, noise=0.05, random_state=0)
    model = SpectralClustering().fit(points)
    assert (model.n_clusters_, adjusted_rand_score(model.labels_, truth)) == (2, 1)
    assert model.predict([[0, 1], [50, 50]], max_novelty=1)[1] == -1


@pytest.mark.parametrize(("affinity", "table"), [*AFFINITIES, ("laplacian", lambda new, old: new)])
@pytest.mark.parametrize("assign_labels", ["kmeans", "cluster_qr", "discretize"])
def test_clusters_and_predictions(blobs, affinity, table, assign_labels):
    old, new = blobs[0][:120], blobs[0][120:]
    options = {"affinity": affinity, "gamma": 0.5, "n_neighbors": 8, "assign_labels": assign_labels}
    model = SpectralClustering(3, **options).fit(table(old, old))
    theirs = cluster.SpectralClustering(3, **options).fit(table(old, old))
    assert_allclose(dense(model.affinity_matrix_), dense(theirs.affinity_matrix_))
    predicted = model.predict(table(new, old))
    assert adjusted_rand_score([*model.labels_, *predicted], blobs[1]) == 1
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(table(new, old)), predicted)


def sparse_distances(points, _):
    return kneighbors_graph(points, 15, mode="distance")


@pytest.mark.parametrize(
    ("affinity", "table"),
    [
        AFFINITIES[0],
        *AFFINITIES[2:],
        ("precomputed_nearest_neighbors", sparse_distances),
        (rbf_kernel, lambda new, old: new),
    ],
)
def test_the_embedding_is_scikit_learns(affinity, table):
    points = make_swiss_roll(150, random_state=0)[0] / 4
    options = {"affinity": affinity, "n_neighbors": 12, "eigen_tol": 0}
    ours = SpectralEmbedding(**options).fit(table(points, points))
    theirs = manifold.SpectralEmbedding(**options).fit(table(points, points))
    assert_allclose(dense(ours.affinity_matrix_), dense(theirs.affinity_matrix_))
    assert_allclose(ours.embedding_, theirs.embedding_, atol=1e-5)


@pytest.mark.parametrize("include_self", [False, True])
def test_neighbours_without_distances(blobs, include_self):
    listed = kneighbors_graph(blobs[0], 10, include_self=include_self)
    labels = SpectralClustering(3, affinity="precomputed_nearest_neighbors").fit_predict(listed)
    assert adjusted_rand_score(labels, blobs[1]) == 1


def test_gamma_alone_asks_for_rbf(blobs):
    model = SpectralClustering(3, gamma=0.3).fit(blobs[0])
    assert_allclose(model.affinity_matrix_, rbf_kernel(blobs[0], gamma=0.3))


def test_n_components(blobs):
    assert SpectralClustering(2, n_components=3).fit(blobs[0]).n_clusters_ == 2


def test_graphs_and_frames(teams, clique_labels):
    for graph in teams, cheeger.Graph(teams), nx.to_pandas_adjacency(teams):
        model = SpectralClustering(affinity="precomputed").fit(graph)
        assert_array_equal(model.labels_, clique_labels)
        assert list(model.clustering_.names) == list(teams)
    assert SpectralClustering().fit(teams).predict(np.eye(24)[[7]]).tolist() == [1]


def test_asymmetry_is_averaged_with_a_warning(cliques, clique_labels):
    cliques[0, 1] = 2
    with pytest.warns(UserWarning, match="not symmetric"):
        labels = SpectralClustering(4, affinity="precomputed").fit_predict(cliques)
    assert_array_equal(labels, clique_labels)


def test_later_changes_to_the_points_do_not_matter(blobs):
    points = blobs[0].copy()
    model = SpectralClustering(3).fit(points)
    points[:] = 0
    assert_array_equal(model.predict(blobs[0]), model.labels_)


def test_pipeline_and_grid_search(blobs):
    frame = pd.DataFrame(blobs[0], columns=["x", "y"])
    pipeline = make_pipeline(StandardScaler(), SpectralClustering(random_state=0))
    grid = {"spectralclustering__n_clusters": [2, 3, 5]}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_rand_score", cv=2).fit(frame, blobs[1])
    assert (search.best_params_, search.best_score_) == ({"spectralclustering__n_clusters": 3}, 1)
    embedded = clone(make_pipeline(StandardScaler(), SpectralEmbedding())).fit_transform(frame)
    assert adjusted_rand_score(cheeger.kmeans(embedded, 3).labels, blobs[1]) == 1


def test_random_state_and_n_jobs():
    noise = np.random.default_rng(0).random((200, 8))

    def labels(**options):
        return tuple(SpectralClustering(9, **options).fit_predict(noise))

    assert labels(random_state=1) == labels(random_state=1, n_jobs=-1) != labels(random_state=2)
    state = np.random.RandomState(1)
    first = labels(random_state=state)
    assert labels(random_state=state) != first
    np.random.seed(1)
    assert labels() == first
    assert SpectralClustering()._run_control()["threads"] == 1
    with joblib.parallel_config(n_jobs=3):
        assert SpectralClustering()._run_control()["threads"] == 3


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 0},
        {"n_clusters": 2.5},
        {"affinity": "near"},
        {"assign_labels": "vote"},
        {"eigen_solver": "magic"},
        {"gamma": -1},
        {"n_neighbors": 1},
        {"n_neighbors": 151},
        {"n_components": 2},
        {"n_jobs": 0},
        {"random_state": -1},
    ],
)
def test_bad_parameters_are_named(blobs, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SpectralClustering(**options).fit(blobs[0])
