"""A program that reads points as .npy on stdin, and writes their t-SNE map on stdout."""

import io
import sys

import numpy as np

if __name__ == "__main__":
    points = np.load(io.BytesIO(sys.stdin.buffer.read()))
    from sklearn.manifold import TSNE

    points += np.random.default_rng(0).normal(0, 1e-5, points.shape).astype(points.dtype)  # parts identical sounds
    layout = TSNE(perplexity=min(25, len(points) / 4), max_iter=500, angle=0.7, random_state=0)
    np.save(packed := io.BytesIO(), layout.fit_transform(points))
    sys.stdout.buffer.write(packed.getvalue())
