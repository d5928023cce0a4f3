import networkx as nx
import numpy as np
import pytest
from sklearn.datasets import make_blobs


@pytest.fixture
def cliques():
    """Four cliques of six nodes in a ring, as a dense matrix."""
    return nx.to_numpy_array(nx.ring_of_cliques(4, 6))


@pytest.fixture
def clique_labels():
    return np.repeat(np.arange(4), 6)


@pytest.fixture
def teams():
    """The same graph with names, in an order that is not alphabetical."""
    names = [f"{team}{member}" for team in "dbca" for member in range(6)]
    return nx.relabel_nodes(nx.ring_of_cliques(4, 6), dict(enumerate(names)))


@pytest.fixture
def blobs():
    return make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
