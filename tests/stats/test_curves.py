import numpy as np
import pytest
from scipy import special
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from arena.stats import curves
from arena.stats.ratings import batch
from arena.stats.ratings.outcomes import Outcomes, linked_groups

pytestmark = pytest.mark.filterwarnings("error")
FAR_OUT = np.geomspace(40, 1e9, 200)
EVERYWHERE = np.concatenate([-FAR_OUT, np.linspace(-40, 40, 1601), FAR_OUT])


@pytest.mark.parametrize(
    ("ours", "scipys", "x"),
    [
        (curves.normal_cdf, special.ndtr, EVERYWHERE),
        (curves.log_normal_cdf, special.log_ndtr, np.stack([EVERYWHERE, -EVERYWHERE])),
        (curves.scaled_erfc, special.erfcx, EVERYWHERE[EVERYWHERE > -curves.FAR]),
        (curves.scaled_erfc, special.erfcx, np.linspace(-20, 40, curves.LARGE + 1)),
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


def test_the_solver_for_many_bots_gives_the_same_ratings(monkeypatch):
    winner, step = np.random.default_rng(0).integers(1, 10, size=(2, 200))
    tally = Outcomes(10, winner, (winner + step) % 10, step == 1, step == 0).tally()
    few = batch.fit_elo(tally)
    monkeypatch.setattr(batch, "MANY_BOTS", 0)
    many = batch.fit_elo(tally)
    np.testing.assert_allclose([many.mu, *many.covariance], [few.mu, *few.covariance], atol=1e-6)
