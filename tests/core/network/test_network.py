import numpy as np
import pytest
from earmark.core.network.descent import Descent, gradients, orthogonalised
from earmark.core.network.layer import Layer, LayerShape
from earmark.core.network.network import Network, layer_shapes
from scipy.signal import correlate2d


def small_network(seed, most_lookahead=9):
    return Network.untrained(layer_shapes(8, 2, 3, most_lookahead), np.random.default_rng(seed))


def images(seed, frames=40):
    return np.random.default_rng(seed).standard_normal((2, frames, 8, 2), np.float32)


def test_a_layer_is_scipys_correlation_at_every_second_band():
    random = np.random.default_rng(0)
    weights = random.standard_normal((3, 4, 2, 5), np.float32)
    shape = LayerShape((-1, 0, 1), bands=4, stride=2, inputs=2, outputs=5, is_rectified=False)
    output, _ = Layer(shape, weights.reshape(-1, 5), np.zeros(5, np.float32)).forward(images(0))
    padded = np.pad(images(0)[1], ((1, 1), (1, 1), (0, 0)))
    expected = sum(correlate2d(padded[..., channel], weights[:, :, channel, 3], "valid") for channel in range(2))
    np.testing.assert_allclose(output[1, :, :, 3], expected[:, ::2], atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_gradients_are_the_slopes_of_the_loss(seed):
    network, random = small_network(seed), np.random.default_rng(seed)
    slopes = random.standard_normal((2, 40, 3), np.float32)
    found = gradients(network, images(seed), lambda outputs: slopes)
    for layer, of_layer in zip(network.layers, found, strict=True):
        for values, gradient in zip((layer.weights, layer.biases), of_layer, strict=True):
            step = 2e-3 * gradient / np.linalg.norm(gradient)
            losses = []
            for move in (step, -2 * step, step):
                values += move
                losses.append(np.sum(network.outputs(images(seed)) * slopes, dtype=float))
            assert losses[0] - losses[1] == pytest.approx(2 * np.sum(step * gradient), rel=0.05)


@pytest.mark.parametrize("most_lookahead", [5, 12, 100])
def test_an_output_reads_no_further_ahead_than_allowed(most_lookahead):
    network, changed = small_network(0, most_lookahead), images(0, 200)
    changed[:, 100] += 10
    differs = (network.outputs(changed) != network.outputs(images(0, 200))).any(axis=(0, 2))
    assert 0 < 100 - np.flatnonzero(differs)[0] <= most_lookahead


def test_orthogonalising_keeps_the_singular_vectors_and_evens_the_values():
    matrix = np.random.default_rng(0).standard_normal((40, 10)) * np.geomspace(1, 0.1, 10)
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    core = left.T @ orthogonalised(matrix) @ right.T
    np.testing.assert_allclose(core, np.diag(np.diag(core)), atol=1e-9)
    assert np.all((np.diag(core) > 0.6) & (np.diag(core) < 1.25))


def test_descent_learns_to_copy_an_earlier_frame():
    network = small_network(0)
    descent = Descent(network, 150)

    def errors(outputs, batch):
        return outputs - np.roll(batch[:, :, :3, 0], 1, axis=1)

    for step in range(150):
        descent.step(batch := images(step), lambda outputs, batch=batch: errors(outputs, batch))
    assert np.mean(errors(network.outputs(images(999)), images(999)) ** 2) < 0.25
