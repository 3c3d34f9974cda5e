"""The numba kernels beside their peers, on one core."""

import logging

import faiss
import librosa
import numpy as np
from earmark.core.dsp.lpc import autocorrelate, levinson
from earmark.core.hmm.baum_welch import baum_welch
from earmark.core.hmm.model import first_estimate
from earmark.core.hmm.sequences import Sequences
from earmark.core.hmm.viterbi import viterbi_scores
from earmark.core.vq.lbg import Lloyd
from hmmlearn.hmm import CategoricalHMM
from threadpoolctl import threadpool_limits
from timing import side_by_side

RANDOM = np.random.default_rng(0)


def lpc():
    samples, window = RANDOM.standard_normal(6_000_000).astype(np.float32), np.hamming(64)
    side_by_side(
        "LPC, order 4, 600 s at 10 kHz",
        lambda: levinson(autocorrelate(samples, window, 64, 4)),
        "librosa",
        lambda: librosa.lpc(samples.reshape(-1, 64) * window, order=4),
    )


def lloyd_pass():
    samples = RANDOM.standard_normal(47_000 * 64) * np.repeat(RANDOM.lognormal(size=47_000), 64)
    lloyd = Lloyd(levinson(autocorrelate(samples, np.hamming(64), 64, 4)), "IS")
    cells, vectors = lloyd.partition(lloyd.vectors[:128]), lloyd.vectors.astype(np.float32)

    def ten_passes():
        state = cells
        for _ in range(10):
            state = lloyd.improve(state)

    peer = faiss.Kmeans(5, 128, niter=10, max_points_per_centroid=1000)
    side_by_side("10 Lloyd passes, 47,000 × 128", ten_passes, "faiss", lambda: peer.train(vectors))


def hidden_markov(states):
    symbols = list(RANDOM.integers(0, 32, (100, 156)))
    model = first_estimate(Sequences(symbols), states, 32, "SC2")
    column, lengths = np.concatenate(symbols)[:, None], [156] * 100

    def peer():
        other = CategoricalHMM(states, n_iter=20, tol=-np.inf, init_params="", implementation="scaling")
        other.startprob_, other.transmat_, other.emissionprob_ = model.initial, model.transitions, model.emissions
        return other

    side_by_side(
        f"Baum-Welch, 100 × 156 symbols, 20 passes, {states} states",
        lambda: baum_welch(model, Sequences(symbols), 20, -np.inf),
        "hmmlearn",
        lambda: peer().fit(column, lengths),
    )
    decoder = peer()
    side_by_side(
        f"Viterbi scores, the same, {states} states",
        lambda: viterbi_scores(model, Sequences(symbols)),
        "hmmlearn",
        lambda: decoder.decode(column, lengths),
    )


if __name__ == "__main__":
    logging.disable()
    print("| Work | Earmark | Peer | Faster |\n|---|---|---|---|")
    with threadpool_limits(1):
        lpc()
        lloyd_pass()
        hidden_markov(5)
        hidden_markov(20)
