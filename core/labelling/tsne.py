"""A program that reads points from one .npy file, and writes their t-SNE map to another."""

import sys

import numpy as np
from sklearn.manifold import TSNE

_JITTER = 1e-5  # separates identical sounds, which t-SNE cannot place
_GREATEST_PERPLEXITY = 25


def main(points_file: str, places_file: str) -> None:
    points = np.load(points_file)
    points += np.random.default_rng(0).normal(0, _JITTER, points.shape).astype(points.dtype)
    perplexity = min(_GREATEST_PERPLEXITY, len(points) / 4)
    # Fewer iterations and a wider angle than the defaults trade a little detail for speed.
    layout = TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=0)
    np.save(places_file, layout.fit_transform(points))


if __name__ == "__main__":
    main(*sys.argv[1:])
