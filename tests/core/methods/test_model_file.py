import io
import json
import zipfile

import numpy as np
import pytest
from earmark.core.common.errors import EarmarkError, UsageError
from earmark.core.methods.model_file import load_model, save_model
from earmark.core.methods.registry import METHODS, make_method
from earmark.core.methods.training import train
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module", params=METHODS)
def saved(request, demo_tokens, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "good"
    save_model(train(demo_tokens, make_method(request.param)), path)
    return path


def rewritten(saved, change):
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(saved.with_name("bad"), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.with_name("bad")


def npy(array):
    np.save(packed := io.BytesIO(), array)
    return packed.getvalue()


def loads_or_is_refused(path):
    try:
        assert len(load_model(path).classes) >= 2
    except EarmarkError as error:
        assert path.name in str(error) and not isinstance(error, UsageError)


def test_a_newer_format_is_named(saved):
    path = rewritten(saved, lambda members: members.update({"model.json": json.dumps({"format": 99})}))
    with pytest.raises(EarmarkError, match=r"bad: .*newer Earmark \(format 99"):
        load_model(path)


def test_a_pickle_is_never_loaded(saved):
    path = rewritten(saved, lambda members: members.update({"extra.npy": npy(np.array([print], object))}))
    with pytest.raises(EarmarkError, match="damaged"):
        load_model(path)


@given(st.integers(0, 2**31))
def test_damaged_bytes_give_a_model_or_a_clear_error(saved, seed):
    random, data = np.random.default_rng(seed), bytearray(saved.read_bytes())
    at = int(
        random.choice([random.integers(len(data)), random.integers(900), len(data) - random.integers(1, 900)])
    )
    data[at : at + int(random.choice([1, 4, 10**9]))] = random.bytes(int(random.choice([0, 1, 4])))
    saved.with_name("bad").write_bytes(data)
    loads_or_is_refused(saved.with_name("bad"))


@given(st.integers(0, 2**31))
def test_arrays_that_do_not_fit_give_a_model_or_a_clear_error(saved, seed):
    random = np.random.default_rng(seed)

    def spoil(members):
        name = random.choice([name for name in members if name.endswith(".npy")])
        array = np.atleast_1d(np.load(io.BytesIO(members[name])))
        spoilt = [
            array[:0],
            array[:1],
            array[..., :-1],
            array[None],
            -array,
            array * 0,
            array.astype(int) + 10**6,
            array.T,
            np.r_[array, array],
        ]
        members[name] = npy(spoilt[random.integers(len(spoilt))])

    loads_or_is_refused(rewritten(saved, spoil))


@given(st.data())
def test_a_strange_header_gives_a_model_or_a_clear_error(saved, data):
    def spoil(members):
        header = json.loads(members["model.json"])
        design = header["finder"]["design"]
        part = data.draw(
            st.sampled_from([header, header["settings"], header["confidence"], design, design["framing"]])
        )
        part[data.draw(st.sampled_from(sorted(part)))] = data.draw(
            st.sampled_from([None, -1, 0, 1, 7, 1e300, "x", [], ["a", "b"], {}])
        )
        members["model.json"] = json.dumps(header)

    loads_or_is_refused(rewritten(saved, spoil))
