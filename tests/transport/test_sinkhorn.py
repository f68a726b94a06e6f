import numpy as np
import ot
import pytest
from scipy.special import xlogy

from ost_transcribe.transport import (
    StructuredEstimator,
    barycenter,
    regularised_gradient,
    sharp_gradient,
    sinkhorn,
)

LINE = np.arange(21.0)
LINE_COST = (LINE[:, None] - LINE) ** 2


def problem(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return (
        random.dirichlet(np.ones(rows)),
        random.dirichlet(np.ones(columns)),
        random.random((rows, columns)),
    )


def bump(centre, width=1.5):
    heights = np.exp(-0.5 * ((LINE - centre) / width) ** 2) + 1e-4
    return heights / heights.sum()


@pytest.mark.parametrize("reg", [1, 0.05, 0.005])
@pytest.mark.parametrize("mass", [1, 7])
def test_the_plan_equals_pots(reg, mass):
    a, b, cost = problem(12, 9)
    result = sinkhorn(mass * a, mass * b, cost, reg)
    plan = mass * ot.sinkhorn(a, b, cost, reg, numItermax=200_000, stopThr=1e-12)
    assert result.converged is True
    np.testing.assert_allclose(result.plan, plan, atol=1e-8)
    assert result.sharp == pytest.approx((plan * cost).sum())
    assert result.regularised == pytest.approx(
        result.sharp + reg * (xlogy(plan, plan) - plan).sum()
    )


@pytest.mark.parametrize("shape", [(30, 20), (20, 30)])
@pytest.mark.parametrize("reg", [1e-4, 1e-6])
def test_a_tiny_reg_and_empty_bins_give_exact_transport(shape, reg):
    a, b, cost = problem(*shape)
    a[:3], b[-4:] = 0, 0
    a, b = a / a.sum(), b / b.sum()
    result = sinkhorn(a, b, cost, reg)
    assert result.converged
    assert np.abs(result.plan.sum(1) - a).sum() + np.abs(result.plan.sum(0) - b).sum() < 2e-9
    assert not result.plan[:3].any()
    assert result.sharp == pytest.approx(ot.emd2(a, b, cost), abs=reg)


def test_many_histograms_equal_one_at_a_time():
    many = np.array([bump(4), bump(15, 0.3), np.eye(21)[20]])
    for a, b in ((bump(9), many), (many, bump(9)), (many, many[::-1])):
        pairs = list(zip(*np.broadcast_arrays(a, b), strict=True))
        together, slopes = sinkhorn(a, b, LINE_COST, 0.4), sharp_gradient(a, b, LINE_COST, 4)
        assert together.converged.all()
        np.testing.assert_allclose(
            together.plan, [sinkhorn(*p, LINE_COST, 0.4).plan for p in pairs], atol=1e-8
        )
        np.testing.assert_allclose(
            slopes, [sharp_gradient(*p, LINE_COST, 4) for p in pairs], atol=1e-4
        )


def test_it_says_when_it_has_not_converged():
    assert sinkhorn(*problem(9, 9), 0.01, 1e-30).converged is False


@pytest.mark.parametrize("shape", [(8, 5), (5, 8), (6, 1)])
@pytest.mark.parametrize("reg", [0.3, 0.02])
@pytest.mark.parametrize(
    ("gradient", "name"), [(sharp_gradient, "sharp"), (regularised_gradient, "regularised")]
)
def test_gradients_equal_finite_differences(gradient, name, reg, shape):
    a, b, cost = problem(*shape)
    steps = 1e-6 * (np.eye(len(a)) - 1 / len(a))
    above, below = (getattr(sinkhorn(a + s, b, cost, reg, 1e-14), name) for s in (steps, -steps))
    np.testing.assert_allclose(gradient(a, b, cost, reg), (above - below) / 2e-6, atol=1e-6)
    assert abs(gradient(a, b, cost, reg).sum()) < 1e-12


def test_the_sharp_gradient_is_the_one_sided_slope_at_an_empty_bin():
    _, b, cost = problem(3, 4)
    a, step = np.array([0, 0.4, 0.6]), np.array([1e-7, -1e-7, 0])
    slope = (
        sinkhorn(a + step, b, cost, 0.1, 1e-14).sharp - sinkhorn(a, b, cost, 0.1, 1e-14).sharp
    ) / 1e-7
    assert sharp_gradient(a, b, cost, 0.1) @ step / 1e-7 == pytest.approx(slope, abs=1e-5)


def test_the_regularised_barycenter_equals_pots():
    histograms, weights = np.array([bump(3), bump(10, 3), bump(17)]), np.array([0.2, 0.3, 0.5])
    # POT's default method starts from an unweighted mean, and misses the optimum for these weights.
    wanted = ot.bregman.barycenter(
        histograms.T, LINE_COST, 2, weights, "sinkhorn_log", stopThr=1e-13
    )
    np.testing.assert_allclose(barycenter(histograms, LINE_COST, 2, weights), wanted, atol=1e-8)


@pytest.mark.parametrize("reg", [10, 1])
def test_between_two_diracs_only_the_sharp_barycenter_is_a_dirac(reg):
    diracs = np.eye(21)[[0, 20]]
    assert barycenter(diracs, LINE_COST, reg, sharp=True)[10] > 0.999
    assert barycenter(diracs, LINE_COST, reg)[10] < 0.6
    assert barycenter(diracs, LINE_COST, 1e-3)[10] > 0.999


@pytest.mark.parametrize("sharp", [False, True])
def test_a_negative_weight_extrapolates_to_a_local_minimum(sharp):
    histograms, weights = np.array([bump(6), bump(10)]), np.array([-0.5, 1.5])
    centre = barycenter(histograms, LINE_COST, 2, weights, sharp)

    def loss(histogram):
        result = sinkhorn(histogram, histograms, LINE_COST, 2)
        return weights @ (result.sharp if sharp else result.regularised)

    assert centre @ LINE == pytest.approx(12, abs=0.1)
    assert all(loss(0.98 * centre + 0.02 * corner) > loss(centre) - 1e-6 for corner in np.eye(21))


@pytest.mark.parametrize("sharp", [False, True])
def test_the_estimator_moves_mass_where_a_mean_would_split_it(sharp):
    inputs = np.array([3.0, 8, 13, 18])
    estimator = StructuredEstimator(
        inputs, [bump(x, 1) for x in inputs], LINE_COST, 1, bandwidth=8, ridge=1e-6, sharp=sharp
    )
    gram = np.exp(-((inputs[:, None] - inputs) ** 2) / 128) + 4e-6 * np.eye(4)
    np.testing.assert_allclose(
        gram @ estimator.weights(10.5), np.exp(-((inputs - 10.5) ** 2) / 128)
    )
    assert estimator.weights(10.5).min() < 0
    assert estimator.predict(10.5)[9:13].sum() > 0.8
    assert estimator.predict(1e4).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("a", "cost", "reg", "cause"),
    [
        ([0.5, 0.5, 0], np.eye(2), 1, "cost must have the shape"),
        ([1.5, -0.5], np.eye(2), 1, "negative mass"),
        ([np.nan, 1], np.eye(2), 1, "NaN"),
        ([0, 0], np.eye(2), 1, "no mass"),
        ([1, 1], np.eye(2), 1, "same total mass"),
        ([[[0.5, 0.5]]], np.eye(2), 1, "axes"),
        ([0.5, 0.5], np.eye(2), 0, "reg must be"),
    ],
)
def test_bad_arguments_name_their_cause(a, cost, reg, cause):
    with pytest.raises(ValueError, match=cause):
        sinkhorn(a, [0.5, 0.5], cost, reg)
