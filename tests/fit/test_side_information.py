"""What an EDS can say beyond the chance of an effect: its size, its sign, and any shape."""

import numpy as np
import pandas as pd
import pytest
import side_information as designs
from scipy import optimize, stats
from scipy.special import expit

import mind_panel as mp
from mind_panel.stats import combine, tilt
from mind_panel.stats.sample import Sample
from mind_panel.stats.twogroup import CENTRES, Statistics, cells

MODEL = mp.TwoGroup(
    null=[(0.9, 0, 1)], alt=[(0.02, -4, 1), (0.03, -1.5, 1), (0.03, 1.5, 1), (0.02, 4, 1)]
)
WEIGHTS, MEANS, _ = np.array(MODEL.alt).T


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def earlier():
    case = designs.earlier_study(np.random.default_rng(0))
    return case, case.fit()


def found(case, fit, **choices):
    picked = case.truth[mp.select(fit, **choices).rows]
    assert 1 - picked.mean() < 0.075
    return picked.sum()


def component_odds(shift, size, direction):
    """The model, written out: markers × components."""
    shift, size, direction = (np.asarray(x)[:, None] for x in (shift, size, direction))
    signs = 2 * expit(direction * np.sign(MEANS))
    return WEIGHTS / 0.9 * np.exp(shift) * (np.abs(MEANS) / 2.5) ** size * signs


def test_the_look_up_of_size_and_direction_is_the_sum_over_components(rng):
    z, size, direction = rng.normal(0, 3, 500), rng.uniform(-4, 4, 500), rng.normal(0, 2, 500)
    heights = stats.norm.pdf(CENTRES[cells(z)][:, None], MEANS)
    exact = (component_odds(0 * z, size, direction) * heights).sum(axis=1) / (
        heights @ WEIGHTS / 0.9
    )
    before, after = tilt.Tilt.of(MODEL, Statistics(z)).factors(cells(z), size, direction)
    np.testing.assert_allclose(after, exact, rtol=1e-3)
    unseen = component_odds(0 * z, size, direction).sum(axis=1) / (WEIGHTS.sum() / 0.9)
    np.testing.assert_allclose(before, unseen, rtol=5e-3)


def test_weights_of_size_and_direction_maximise_the_likelihood(rng):
    x = rng.normal(size=(3, 8_000))
    odds = np.column_stack([np.ones(8_000), component_odds(*x * [[0.7], [0.8], [1.5]])])
    kind = (rng.random(8_000)[:, None] * odds.sum(axis=1)[:, None] > odds.cumsum(axis=1)).sum(
        axis=1
    )
    z = rng.normal(np.append(0, MEANS)[kind])
    ratios = np.exp(np.outer(z, MEANS) - MEANS**2 / 2)

    def loss(theta, kept=slice(None)):
        own = component_odds(
            theta[0] + theta[1] * x[0], theta[2] + theta[3] * x[1], theta[4] * x[2]
        )
        terms = np.log((1 + (own * ratios).sum(axis=1)) / (1 + own.sum(axis=1)))
        return theta @ theta / 2 - terms[kept].sum()

    hashes, fold = rng.integers(2**64, size=z.size, dtype=np.uint64), np.arange(z.size) % 5
    sample = Sample.draw(Statistics(z), MODEL, hashes, fold)
    one, own = np.ones(z.size), x[:, sample.places]
    design = combine.Design(
        np.array([one, own[0]]), np.array([one, own[1]]), own[2:], np.ones(1), np.ones(1)
    )
    overall, by_fold = combine.WeightFit(design, sample, MODEL, 1.0).maximise(design.start())
    np.testing.assert_allclose(overall, optimize.minimize(loss, overall * 0).x, atol=0.03)
    np.testing.assert_allclose(by_fold[2], optimize.minimize(loss, overall, fold != 2).x, atol=0.03)


@pytest.mark.parametrize(
    ("design", "sign"), [(designs.larger_effects, 1), (designs.smaller_effects, -1)]
)
def test_size_is_learned(rng, design, sign):
    case = design(rng)
    fit = case.fit(samples="independent")
    sizes = fit.curve(fit.used[0])["size"]
    assert np.sign(fit.eds_frame()["size"][0]) == np.sign(sizes.iloc[0] - sizes.iloc[-1]) == sign
    assert found(case, fit) > found(case, fit, on="ltdr")


def test_signs_add_to_ranks_and_promote_nothing_that_they_contradict(earlier):
    case, fit = earlier
    theirs = case.eds[0].table["signed"].to_numpy()
    unsigned = fit.refit(eds=[case.add_ranking("size", np.abs(theirs)).eds.pop()])
    assert found(case, fit) > 1.1 * found(case, unsigned)
    gained = np.setdiff1d(mp.select(fit).rows, mp.select(fit, on="ltdr").rows)
    assert np.mean(theirs[gained] * case.table["z"].to_numpy()[gained] < 0) < 0.02


def test_an_opposed_trait_helps_as_much(earlier):
    case, fit = earlier
    flipped = case.add_ranking("earlier", -case.eds[0].table["signed"].to_numpy(), "abs").eds.pop()
    opposed = fit.refit(eds=[flipped])
    assert opposed.eds_frame()["direction"][0] < 0 < fit.eds_frame()["direction"][0]
    np.testing.assert_allclose(opposed.cltdr, fit.cltdr, atol=1e-6)


def test_shared_noise_is_taken_out_of_the_signs(rng):
    case = designs.earlier_study(rng, overlap=0.3)
    fit = case.fit()
    assert fit.eds_frame()["rho"][0] == pytest.approx(0.3, abs=0.04)
    assert found(case, fit) > 1.5 * found(case, fit, on="ltdr")
    assert np.mean(~case.truth[mp.select(fit.refit(samples="independent")).rows]) > 0.1


def test_a_hump_is_found_where_it_is(rng):
    case = designs.hump(rng)
    fit = case.fit()
    peak = fit.levels("hump").nlargest(1, "prior").iloc[0]
    assert (peak["value"], peak["prior"]) == pytest.approx((0.4, 0.33), abs=0.07)
    assert found(case, fit) > 2 * found(case, fit, on="ltdr")


def test_categories_are_put_in_order(rng):
    case = designs.categories(rng)
    fit = case.fit()
    assert fit.levels("kind")["label"][:3].to_list() == ["B-type", "E-type", "H-type"]
    assert found(case, fit) > 1.8 * found(case, fit, on="ltdr")


def test_a_learned_order_does_not_vouch_for_itself(rng):
    case = designs.many(rng, faint=0, useless=0, markers=4_000)
    for number in range(20):
        kinds = case.table[["id"]].assign(kind=[f"kind {k}" for k in rng.integers(100, size=4_000)])
        case.eds.append(mp.read_eds(kinds, name=f"kind{number}", rank_by="kind"))
        case.add_ranking(f"score{number}", rng.random(4_000), "any")
    z = case.fit().eds_frame()["z"]
    assert z.max() < 3
    assert z.mean() < 0.8


def test_faint_edss_help_together_and_useless_ones_cost_nothing(rng):
    case = designs.many(rng, faint=25, useless=10)
    fit = case.fit()
    frame = fit.eds_frame()
    alone = fit.refit(use=frame["name"][frame["passes"]].to_list())
    assert (frame["verdict"][:25] == "faint").sum() >= 10

    def log_loss(prior):
        return -np.log(np.where(case.truth, prior, 1 - prior)).sum()

    assert log_loss(fit.prior) < log_loss(alone.prior) - 15
    np.testing.assert_array_equal(fit.refit(eds=case.eds[25:]).cltdr, fit.ltdr)


def test_the_steps_of_a_marker_pass_through_ltdr_and_end_at_cltdr(earlier):
    _, fit = earlier
    for row in np.argsort(fit.cltdr)[[0, 10_000, -500, -1]]:
        steps = fit.explain_steps(row)
        assert steps["part"].to_list() == ["", "", "", "likelihood", "size", "direction"]
        assert steps["probability"].iloc[[1, -1]].to_list() == pytest.approx(
            [fit.ltdr[row], fit.cltdr[row]]
        )
        assert abs(steps["log_odds"][2]) < 1.5  # so the EDS's own steps explain the change


def test_corrected_effects_signs_and_replication_agree_with_the_truth(earlier, rng):
    case, fit = earlier
    rows = mp.select(fit, alpha=0.2).rows
    z, effect, ours = fit.z[rows], case.effect[rows], fit.effects(rows)
    along = np.sign(z)
    assert np.mean(along * z) > 1.25 * np.mean(along * effect)
    assert np.mean(along * ours["z_corrected"]) == pytest.approx(np.mean(along * effect), rel=0.05)
    assert ours["wrong_sign"].mean() == pytest.approx(np.mean(along * effect <= 0), abs=0.04)
    for ratio in (0.5, 3):
        held = stats.norm.sf(stats.norm.isf(0.005) - along * effect * np.sqrt(ratio))
        assert fit.replication_chance(rows, ratio, 0.01).sum() == pytest.approx(
            held.sum(), rel=0.08
        )


def test_a_huge_effect_is_hardly_corrected_and_a_p_alone_has_no_sign(rng):
    z = np.append(rng.normal(size=2_000), [40.0, -15.0])
    table = pd.DataFrame({"id": range(z.size), "beta": z / 10, "se": 0.1})
    effects = mp.fit(mp.read_study(table)).effects([2_000, 2_001])
    assert effects["beta_corrected"].to_list() == pytest.approx([4, -1.5], rel=0.1)
    folded = mp.read_study(table[["id"]].assign(p=stats.chi2.sf(np.minimum(z**2, 400), 1)))
    assert mp.fit(folded).effects([2_000])["wrong_sign"].isna().all()
