import numpy as np
import pytest

from pd_arena.analysis.evolution import even_mixes, fixation, moran, replicator

HAWK_DOVE = np.array([[-1.0, 2], [0, 1]])
TFT_ALLD = np.array([[3, 0.9], [1.4, 1]])  # over ten rounds


def test_constant_fitness_gives_the_logistic_curve():
    path = replicator(np.array([[0.3, 0.3], [0, 0]]), np.array([0.2, 0.8]), 20)
    assert path[:, 0] == pytest.approx(1 / (1 + 4 * np.exp(-0.3 * np.arange(21))))


def test_hawks_and_doves_settle_at_their_equilibrium():
    assert replicator(10 * HAWK_DOVE, np.array([0.01, 0.99]), 50)[-1] == pytest.approx([0.5, 0.5])


def test_rock_paper_scissors_keeps_its_orbit():
    path = replicator(np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]]), np.array([0.6, 0.3, 0.1]), 100)
    assert np.ptp(path[:, 0]) > 0.4
    assert path.prod(axis=1) == pytest.approx(0.018, rel=1e-3)


@pytest.mark.parametrize("population", [2, 10, 1000])
def test_fixation_at_constant_fitness_is_morans_formula(population):
    advantage = 1.1
    chances = fixation(np.log([[advantage, advantage], [1, 1]]), population)
    assert chances[0, 1] == pytest.approx((1 - 1 / advantage) / (1 - advantage**-population))
    assert np.diag(chances) == pytest.approx(1 / population)


@pytest.mark.parametrize("payoffs", [TFT_ALLD, TFT_ALLD[::-1, ::-1] / 5, HAWK_DOVE / 2, np.zeros((2, 2))])
def test_simulated_fixation_agrees_with_the_closed_form(payoffs):
    runs, exact = 20_000, fixation(payoffs, 8)[0, 1]
    _, final = moran(payoffs, np.tile([1, 7], (runs, 1)), 2000, np.random.default_rng(1))
    assert set(final[:, 0]) == {0, 8}
    assert (final[:, 0] == 8).mean() == pytest.approx(exact, abs=3.5 * np.sqrt(exact * (1 - exact) / runs))


def test_a_run_keeps_its_population_and_ends_when_one_type_is_left():
    chance = np.random.default_rng(2)
    start = even_mixes(3, 11, 5, chance)
    path, final = moran(np.zeros((3, 3)), start, 500, chance)
    assert sorted(start[0]) == [3, 4, 4]
    assert set(path.sum(axis=1)) == {11}
    assert (path.max(axis=1) == 11).tolist() == [False] * (len(path) - 1) + [True]
    assert path[-1].tolist() == final[0].tolist()
