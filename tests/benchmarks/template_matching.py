"""The peer for finding sounds: normalised cross-correlation of spectrograms."""

import numpy as np
from earmark.core.common.arrays import thinned
from earmark.core.dataset.token import by_label
from earmark.core.dsp.event import Event
from earmark.core.dsp.mel import mel_bank, mel_power
from scipy.signal import fftconvolve, find_peaks

TEMPLATES_OF_A_CLASS = 10
INSTANT_SECONDS = 0.08
LEAST_CORRELATION = 0.2


class TemplateMatcher:
    def __init__(self, tokens):
        self.rate = tokens[0].recording.rate
        seconds = np.median([self.length_of(token) for token in tokens])
        self.hop = max(round(min(seconds / 12, 0.02) * self.rate), 64)
        low = min(token.low or 50 for token in tokens)
        high = max(token.high or 0.47 * self.rate for token in tokens)
        self.bank = mel_bank(self.rate, 4 * self.hop, 48, low, high, self.rate / 32)
        self.templates = []
        for label, of_class in by_label(tokens).items():
            for token in thinned(of_class, TEMPLATES_OF_A_CLASS):
                self.templates.append((label, self.template_of(token)))

    @staticmethod
    def length_of(token):
        return INSTANT_SECONDS if token.is_instant else token.duration

    def spectrogram(self, clip):
        """Levels above each band's median, which was the best of four kinds of image."""
        power = mel_power(clip.resampled(self.rate).samples, 4 * self.hop, self.hop, self.bank)
        levels = np.log(power + 1e-8 * power.max() + 1e-30).astype(np.float64)
        return np.maximum(levels - np.median(levels, axis=1, keepdims=True), 0)

    def template_of(self, token):
        whole = self.spectrogram(token._replace(start=0, end=token.recording.duration).clip())
        first = round(token.start * self.rate / self.hop)
        patch = whole[:, first : first + max(round(self.length_of(token) * self.rate / self.hop), 2)]
        patch = patch - patch.mean()
        return patch / (np.linalg.norm(patch) + 1e-9)

    def find(self, clip, may_coincide):
        """Each event's confidence is its correlation. Of events that overlap, the best is kept."""
        image = self.spectrogram(clip)
        sums, squares = (np.r_[0, np.cumsum(each.sum(axis=0))] for each in (image, image**2))
        events = []
        for label, template in self.templates:
            width = template.shape[1]
            if width > image.shape[1]:
                continue
            products = fftconvolve(image, template[:, ::-1], "valid", axes=1).sum(axis=0)
            energies = squares[width:] - squares[:-width] - (sums[width:] - sums[:-width]) ** 2 / template.size
            correlations = products / np.sqrt(np.maximum(energies, 1e-3))
            for frame in find_peaks(correlations, LEAST_CORRELATION, distance=width)[0]:
                start, end = np.array([frame, frame + width]) * self.hop / self.rate
                events.append(Event(start, end, label, label, correlations[frame]))
        return best_of_overlapping(events, may_coincide)


def best_of_overlapping(events, may_coincide):
    kept = {}
    for event in sorted(events, key=lambda event: -event.confidence):
        rivals = kept.setdefault(event.label if may_coincide else "", [])
        if not any(rival.start < event.end and event.start < rival.end for rival in rivals):
            rivals.append(event)
    return [event for rivals in kept.values() for event in rivals]
