import numpy as np
import pytest
from scipy import special
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from arena.stats import curves
from arena.stats.ratings.outcomes import linked_groups

pytestmark = pytest.mark.filterwarnings("error")
FAR_OUT = np.geomspace(40, 1e9, 200)
EVERYWHERE = np.concatenate([-FAR_OUT, np.linspace(-40, 40, 1601), FAR_OUT])


@pytest.mark.parametrize(
    ("ours", "scipys", "x"),
    [
        (curves.normal_cdf, special.ndtr, EVERYWHERE),
        (curves.log_normal_cdf, special.log_ndtr, np.stack([EVERYWHERE, -EVERYWHERE])),
        (curves.scaled_erfc, special.erfcx, EVERYWHERE[EVERYWHERE > -curves.FAR]),
        (curves.logistic, special.expit, EVERYWHERE),
    ],
)
def test_the_curves_are_scipys(ours, scipys, x):
    np.testing.assert_allclose(ours(x), scipys(x), rtol=1e-11, atol=1e-290)


@pytest.mark.parametrize("links", [0, 1, 50, 100, 200, 1000])
def test_the_groups_are_scipys(links):
    first, second = np.random.default_rng(links).integers(200, size=(2, links))
    graph = coo_array((np.ones(links), (first, second)), shape=(200, 200))
    expected = connected_components(graph, directed=False)[1]
    assert linked_groups(200, first, second).tolist() == expected.tolist()
