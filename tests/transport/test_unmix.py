import math

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import softmax, xlogy

from ost_transcribe.formats.dictionary_file import SHIPPED_NAMES, load_dictionary
from ost_transcribe.methods.ost.recipes import RECIPES
from ost_transcribe.methods.ost.unmixing import BINS_HZ, unmixer_for
from ost_transcribe.transport.cost import paper_cost
from ost_transcribe.transport.unmix import GROUP_FLOOR, Unmixer


def problem(seed):
    random = np.random.default_rng(seed)
    cost = np.column_stack([random.uniform(0, 400, (30, 6)), np.full(30, 150.0)])
    return random.dirichlet(np.full(30, 0.4), 5), cost


def plans(spectrum, cost, smoothing, penalty, iterations, *, noise=True):
    """Yield each step's plan, the slow way."""
    prices = np.zeros(cost.shape[1])
    for _ in range(iterations + 1):
        total = cost + prices
        shares = (
            softmax(-total / smoothing, axis=1)
            if smoothing
            else total == total.min(1, keepdims=True)
        )
        plan = spectrum[:, None] * shares
        yield plan
        prices = penalty / (2 * np.sqrt(plan.sum(axis=0) + GROUP_FLOOR))
        prices[-1] = prices.min() if noise else prices[-1]


@pytest.mark.parametrize("penalty", [0, 30, 5000])
def test_the_papers_cost_equals_its_definition(penalty):
    bins_hz, fundamentals_hz = np.arange(0, 3000, 37.0), np.array([27.5, 110, 261.6, 2000])
    wanted = [
        [
            min(
                (f - q * f0) ** 2 + q * penalty * (q > 1)
                for q in range(1, max(1, math.ceil(f / f0)) + 1)
            )
            for f0 in fundamentals_hz
        ]
        for f in bins_hz
    ]
    np.testing.assert_allclose(paper_cost(bins_hz, fundamentals_hz, penalty_hz2=penalty), wanted)


def test_ost_solves_its_linear_programme():
    spectra, cost = problem(0)
    best = linprog(cost.ravel(), A_eq=np.kron(np.eye(30), np.ones(7)), b_eq=spectra[0]).x
    np.testing.assert_allclose(
        Unmixer(cost)(spectra)[0], best.reshape(cost.shape).sum(axis=0), atol=1e-6
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("smoothing", "penalty"), [(0, 0), (40, 0), (0, 90), (40, 90)])
def test_every_variant_equals_its_explicit_plans_at_any_loudness(smoothing, penalty, seed):
    spectra, cost = problem(seed)
    unmix = Unmixer(cost, smoothing_hz2=smoothing, group_penalty_hz2=penalty, iterations=3)
    wanted = [
        list(plans(spectrum, cost, smoothing, penalty, 3))[-1].sum(axis=0) for spectrum in spectra
    ]
    np.testing.assert_allclose(unmix(1e-4 * spectra) / 1e-4, wanted, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("smoothing", [0, 40])
def test_each_group_step_lowers_the_objective(smoothing, seed):
    spectra, cost = problem(seed)
    cost[:, -1] = 1e5  # noise takes nothing, so its discount plays no part
    values = []
    for steps, plan in enumerate(plans(spectra[0], cost, smoothing, 200, 5, noise=False)):
        activations = Unmixer(
            cost, smoothing_hz2=smoothing, group_penalty_hz2=200, iterations=steps
        )(spectra)[0]
        groups = np.sqrt(activations.astype(float) + GROUP_FLOOR).sum()
        values.append((plan * cost).sum() + smoothing * xlogy(plan, plan).sum() + 200 * groups)
    assert (np.diff(values) < 1e-3).all()
    assert values[-1] < values[0]


@pytest.mark.parametrize("smoothing", [0, 1e-3, 60])
def test_no_mass_is_lost_at_extreme_weights_and_silence_gives_none(smoothing):
    spectra, cost = problem(0)
    spectra[0] = 0
    activations = Unmixer(1e4 * cost, smoothing_hz2=smoothing, group_penalty_hz2=1e6, iterations=4)(
        spectra
    )
    np.testing.assert_allclose(activations.sum(axis=1), spectra.sum(axis=1), rtol=1e-5)


@pytest.mark.parametrize("name", SHIPPED_NAMES)
@pytest.mark.parametrize("a4_hz", [428.0, 440.0])
def test_hard_assignment_can_reach_every_pitch(name, a4_hz):
    unmix = unmixer_for(load_dictionary(name), RECIPES["ost"], a4_hz, range(88))
    assert unmix(np.ones((1, len(BINS_HZ)), np.float32))[0, :-1].min() > 0
