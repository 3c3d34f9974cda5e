import numpy as np
from earmark.core.dataset.cache import FeatureCache


def test_the_cache_outlives_the_process_and_survives_damage(tmp_path):
    def fetch(value):
        cache = FeatureCache(tmp_path / "cache")
        found = cache.fetch("key", lambda: np.array([value]))
        cache.close()
        return found[0]

    assert (fetch(1), fetch(2)) == (1, 1)
    (tmp_path / "cache").write_bytes(b"junk" * 999)
    assert fetch(3) == 3
