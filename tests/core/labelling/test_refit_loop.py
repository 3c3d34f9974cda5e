from dataclasses import replace

import pytest
from earmark.core.labelling.ordering import most_useful_first
from earmark.core.labelling.refit_loop import RefitLoop
from earmark.core.labelling.refitting import keep_operator_choices, refit, with_sensitivity
from earmark.core.methods.model_file import load_model
from earmark.core.methods.training import train
from earmark.core.project import edits
from earmark.core.project.importing import import_paths

UNLABELLED = [5, 6, 11, 12, 17, 18]


@pytest.fixture
def half_done(project, demo):
    """Two tokens of each class have lost their label."""
    import_paths(project, demo)
    edits.set_label(project, UNLABELLED, "")
    return project


def test_a_round_guesses_at_what_is_unlabelled_and_writes_nothing(half_done):
    before = half_done.contents
    guesses = RefitLoop().run_round(half_done).guesses
    assert [guesses[each].prediction.best for each in UNLABELLED] == ["door"] * 2 + ["tool"] * 2 + ["water"] * 2
    assert len(guesses) == 6 and half_done.contents is before


def test_it_refits_only_when_what_it_learns_from_has_changed(half_done):
    loop = RefitLoop()

    def refits_after(edit):
        before = loop.run_round(half_done).running_model
        edit()
        return loop.run_round(half_done).running_model is not before

    assert not refits_after(lambda: edits.annotate(half_done, [1], "note", "loud"))
    assert not refits_after(lambda: edits.delete_tokens(half_done, [18]))
    assert refits_after(lambda: edits.set_label(half_done, [5], "door"))
    assert refits_after(half_done.undo)
    assert refits_after(lambda: edits.mark_background(half_done, [6]))
    assert refits_after(lambda: edits.annotate(half_done, [1, 2], "group", "hall"))
    assert refits_after(lambda: edits.reshape_token(half_done, half_done.contents.tokens[1]._replace(end=0.3)))


def test_the_sounds_ahead_of_the_operator_are_guessed_at_first(half_done):
    result = RefitLoop().run_round(half_done, current_id=12, most_guesses=4)
    assert list(result.guesses) == [12, 17, 18, 5] and [sound.id for sound in result.remaining] == [6, 11]


def test_the_model_goes_when_too_few_labels_are_left(half_done):
    loop = RefitLoop()
    loop.run_round(half_done)
    edits.set_label(half_done, range(7, 19), "")
    assert loop.run_round(half_done) == (None, {}, [])


def test_the_closest_call_is_heard_next(half_done):
    guesses = RefitLoop().run_round(half_done).guesses
    waiting = [half_done.contents.tokens[each] for each in UNLABELLED]
    assert most_useful_first(waiting, guesses)[0].id == min(guesses, key=lambda each: guesses[each].margin)


@pytest.fixture(scope="module")
def adjusted(demo_tokens):
    model = replace(train(demo_tokens), operator_threshold=0.123, class_thresholds={"door": 0.9, "water": 0.8})
    return with_sensitivity(model, 77)


def test_a_refit_keeps_the_operators_thresholds_and_sensitivity(half_done, adjusted, least_effort):
    edits.set_label(half_done, range(13, 17), "rain")
    new = refit(half_done, adjusted)
    assert new.classes == ("door", "rain", "tool") and new.stream_settings.detector.sensitivity == 77
    assert (new.threshold, new.class_thresholds) == (0.123, {"door": 0.9})


def test_a_threshold_that_the_operator_never_set_is_fitted_again(half_done, adjusted, least_effort):
    new = refit(half_done, replace(adjusted, operator_threshold=None))
    assert new.threshold == new.fitted_threshold != adjusted.fitted_threshold


@pytest.mark.parametrize(("method", "augment"), [("modulation", False), ("statistics", True)])
def test_a_refit_trains_as_the_saved_model_was_trained(half_done, method, augment, tmp_path, least_effort):
    train(half_done.contents.token_list(), method, augment=augment).save(tmp_path / "old")
    refit(half_done, load_model(tmp_path / "old")).save(tmp_path / "new")
    assert (tmp_path / "new").read_bytes() == (tmp_path / "old").read_bytes()


def test_choices_do_not_pass_to_another_method_or_to_other_classes(adjusted, demo_tokens):
    other_method = train(demo_tokens, "statistics", finder=False)
    other_classes = train([token._replace(label=token.label.upper()) for token in demo_tokens], finder=False)
    assert keep_operator_choices(other_method, adjusted) is other_method
    assert keep_operator_choices(other_classes, adjusted) is other_classes
