import numpy as np
import pytest
from earmark.core.blind_tests.design import Request, design_test
from earmark.core.blind_tests.plan import Plan, trials_of
from earmark.core.blind_tests.results import binomial_p, results
from earmark.core.dataset.cache import FeatureCache
from earmark.core.dsp.spectra import mean_spectrum
from earmark.core.vocoder.settings import VocoderSettings
from scipy import stats


def test_the_binomial_test_is_exact():
    for right, trials in [(9, 10), (12, 16), (15, 20), (18, 25)]:
        assert binomial_p(right, trials) == pytest.approx(
            stats.binomtest(right, trials, alternative="greater").pvalue
        )
        assert binomial_p(right, trials) <= 0.05 < binomial_p(right - 1, trials)


@pytest.mark.parametrize("guess", [lambda random: int(random.integers(2)), lambda random: 0])
def test_guessers_pass_no_more_often_than_the_level(guess):
    plan = Plan(kind="abx", title="", seed=1, conditions=["a", "b"], items=["x"], trials=16)
    random = np.random.default_rng(0)
    answers = {}
    for listener in range(2_000):
        answers[str(listener)] = {trial: [guess(random)] for trial in range(16)}
    verdicts = [verdict for *_, verdict in results(plan, answers).rows]
    assert verdicts.count("difference heard") / len(verdicts) <= 0.05


def test_ratings_pool_and_a_careless_listener_is_excluded():
    plan = Plan(kind="mushra", title="", seed=1, conditions=["Original", "LPC"], items=["x", "y"], trials=2)
    ratings_by_listener = {"a": [100, 40], "b": [95, 50], "c": [100, 60], "d": [50, 0]}
    answers = {listener: {} for listener in ratings_by_listener}
    for listener, ratings in ratings_by_listener.items():
        for number, trial in enumerate(trials_of(plan, listener)):
            _, *hidden = trial.conditions
            answers[listener][number] = [ratings[condition] for condition in hidden]
    low, high = stats.t.interval(0.95, 2, 50, stats.sem([40, 50, 60]))
    assert results(plan, answers | {"e": {0: [0, 0]}}).rows[1] == ["LPC", "50.0", f"{low:.1f} to {high:.1f}"]


def test_conditions_share_level_length_and_bandwidth(demo_tokens):
    _, sounds = design_test(demo_tokens, Request("mushra", VocoderSettings(), ["LPC", 3]), FeatureCache(), seed=0)
    for clips in sounds:
        assert np.ptp([clip.samples.std() for clip in clips]) < 1e-4
        assert len({len(clip.samples) for clip in clips}) == 1
        for clip in clips:
            hertz, power = mean_spectrum(clip, 256)
            assert power[hertz > 4_500].sum() < 1e-4 * power.sum()
