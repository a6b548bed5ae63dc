import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askew.analysis.intervals import estimate, ratio
from askew.analysis.kinds import kind_of_answer_change
from askew.analysis.paired import p_value

TRIALS = 2000  # coverage is then known to half a point


def correlated(random, dialogs, truth):
    """Ten rounds a dialog, each dialog with a rate of its own: a correlation of 0.2 within it."""
    rates = random.beta(4 * truth, 4 * (1 - truth), dialogs)
    return random.random((dialogs, 10)) < rates[:, None]


def coverage(measure, truth):
    random = np.random.default_rng(0)
    intervals = [measure(random).interval for _ in range(TRIALS)]
    return np.mean([bool(interval) and interval[0] <= truth <= interval[1] for interval in intervals])


@pytest.mark.parametrize(("dialogs", "truth"), [(30, 0.5), (59, 0.25), (163, 0.25), (163, 0.05)])
def test_intervals_cover_a_rate_when_rounds_of_a_dialog_are_alike(dialogs, truth):
    def measure(random):
        return estimate(
            (n, value) for n, row in enumerate(correlated(random, dialogs, truth).tolist()) for value in row
        )

    assert 0.93 <= coverage(measure, truth) <= 0.97


def test_they_cover_a_relative_change():
    def measure(random):
        right, flips = correlated(random, 59, 0.3), correlated(random, 59, 0.2)
        return ratio(zip(range(59), (-1.0 * (right & flips)).sum(1), right.sum(1), strict=True))

    assert 0.93 <= coverage(measure, -0.2) <= 0.97


def test_resampling_rounds_instead_would_not():
    assert coverage(lambda random: estimate(enumerate(correlated(random, 20, 0.25).ravel().tolist())), 0.25) < 0.85


def test_the_sign_test_is_that_of_coin_tosses_by_dialog():
    assert p_value([(n, 1) for n in range(4)] + [(9, 0)]) == pytest.approx(2 / 16, abs=0.01)
    assert p_value([(0, 1)] * 50) == 1
    assert p_value([]) == 1


@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from([0, 0.5, 1])), min_size=1), st.randoms())
def test_an_interval_holds_its_mean_whatever_the_order(values, random):
    found = estimate(values)
    assert found == estimate(random.sample(values, len(values)))
    low, high = found.interval or (found.mean, found.mean)
    assert 0 <= low <= found.mean <= high <= 1


@pytest.mark.parametrize(
    ("question", "before", "after", "kind"),
    [
        ("is it sunny", "no", "yes it is", "opposite"),
        ("is he old or young", "old", "young", "opposite"),
        ("any pets", "no pets or people", "no", "similar"),
        ("what color is it", "white", "not sure", "sure to unsure"),
        ("is it day", "can't tell", "yes", "unsure to sure"),
        ("what is on it", "a cup", "bread", "other"),
    ],
)
def test_kinds_of_answer_change(question, before, after, kind):
    assert kind_of_answer_change(question, before, after) == kind
