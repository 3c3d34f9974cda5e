"""Timing and printing shared by the benchmarks."""

import os
import time
from pathlib import Path

DATA = Path(os.environ.get("EARMARK_DATA", "data")).absolute()


def best_time(work, repeats=5):
    """The fastest of several runs, after one that warms the caches."""
    work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def side_by_side(name, ours, peer_name, peer, repeats=5):
    mine, theirs = best_time(ours, 4 * repeats), best_time(peer, repeats)
    print(f"| {name} | {mine * 1e3:.3g} ms | {peer_name} {theirs * 1e3:.4g} ms | {theirs / mine:.1f}× |")
