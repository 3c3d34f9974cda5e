"""Whole processes: `classify` beside pyAudioAnalysis's features on one core, and both studies at the papers' sizes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from earmark.core.project.sources import load_source
from pyAudioAnalysis.MidTermFeatures import mid_feature_extraction
from threadpoolctl import threadpool_limits
from timing import DATA


def timed(*arguments):
    began = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("earmark-cli"), *arguments], capture_output=True, check=True)
    return time.perf_counter() - began


def manifest(path, tokens):
    rows = (f"{t.recording.path.absolute()},{t.label},{t.start},{t.end}\n" for t in tokens)
    path.write_text("file,label,start,end\n" + "".join(rows))
    return path


with tempfile.TemporaryDirectory() as name:
    folder, tokens = Path(name), load_source(DATA / "esc10").tokens
    cuts = [
        cut for t in tokens for at in range(5) if (cut := t._replace(start=at, end=at + 1)).clip().samples.any()
    ]
    sizes = sorted({t.label for t in cuts}, key=lambda label: (-sum(t.label == label for t in cuts), label))
    three = [t for t in cuts if t.label in sizes[:3]]
    print(
        f"Woodard's study, {len(three)} tokens of 1 s: "
        f"{timed('study', 'woodard', manifest(folder / 'w.csv', three), '-o', folder / 'w'):.0f} s"
    )
    eight = manifest(folder / "c.csv", [t for t in cuts[::5] if t.label in sizes[:8]])
    print(f"Cowling and Sitte's study, 8 × 6 tokens: {timed('study', 'cowling', eight, '-o', folder / 'c'):.0f} s")
    timed("train", DATA / "esc10", "-o", folder / "model")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    threadpool_limits(1)
    ours, theirs = timed("classify", folder / "model", DATA / "esc10"), 0.0
    for token in tokens:
        samples, began = token.clip().samples, time.perf_counter()
        mid_feature_extraction(samples, 44_100, 44_100, 44_100, 2_205, 1_102)
        theirs += time.perf_counter() - began
    print(
        f"| classify, 400 files, whole process | {ours:.1f} s | pyAudioAnalysis {theirs:.1f} s | {theirs / ours:.1f}× |"
    )
