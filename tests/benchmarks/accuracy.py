"""The default method's table in docs/results.md, beside the usual recipe (`--peer`) on the same folds."""

import sys

import numpy as np
from earmark.core.evaluation.evaluate import evaluate, evaluate_in_noise
from earmark.core.labelling.doubts import find_doubts
from earmark.core.labelling.learner import Learner
from earmark.core.methods.features import token_features
from earmark.core.methods.registry import make_method
from earmark.core.methods.training import train
from earmark.core.project.sources import load_source
from sklearn.metrics import roc_auc_score
from timing import DATA

METHOD = make_method()


def usual_recipe(train_tokens, test_tokens):
    """librosa's MFCC statistics; the right answers of two SVMs and a forest."""
    import librosa
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def vector(token, known={}):  # noqa: B006
        if token not in known:
            clip = token.clip()
            size = 2048 if clip.rate > 8_000 else 256
            mfcc = librosa.feature.mfcc(y=clip.samples, sr=clip.rate, n_fft=size, hop_length=size // 4, n_mels=64)
            known[token] = np.r_[mfcc.mean(1), mfcc.std(1), np.diff(mfcc).std(1)]
        return known[token]

    models = SVC(C=10), SVC(kernel="linear"), RandomForestClassifier(300, random_state=0)
    fitted = (
        make_pipeline(StandardScaler(), m).fit([*map(vector, train_tokens)], [t.label for t in train_tokens])
        for m in models
    )
    return np.array(
        [np.sum(m.predict([*map(vector, test_tokens)]) == [t.label for t in test_tokens]) for m in fitted]
    )


def folds(tokens):
    for fold in sorted({token.fold for token in tokens}):
        yield [t for t in tokens if t.fold != fold], [t for t in tokens if t.fold == fold]


def row(name, value, splits=()):
    peer = ""
    if splits and "--peer" in sys.argv:
        peer = f"{100 * sum(usual_recipe(*split) for split in splits).max() / sum(len(test) for _, test in splits):.1f}"
    print(f"| {name} | {peer} | {value} |", flush=True)


def predictions(source, training, test):
    model = train(training, METHOD, source.cache, finder=False)
    return list(
        model.decide(model.scores(list(token_features(model.method.front_end, test, source.cache, []).values())))
    )


def confidence_rows(sources):
    areas, confidences, right, rejected = [], [], [], []
    for source in sources:
        classes = sorted({token.label for token in source.tokens})
        for seed, (training, test) in enumerate(folds(source.tokens)):
            found = predictions(source, training, test)
            confidences += [one.confidence for one in found]
            right += [one.best == token.label for one, token in zip(found, test, strict=True)]
            rejected += [not one.label for one in found]
            known = np.random.default_rng(seed).permutation(classes)[: len(classes) // 2]
            found = predictions(source, [t for t in training if t.label in known], test)
            areas.append(roc_auc_score([t.label in known for t in test], [one.confidence for one in found]))
    bins = np.minimum(np.multiply(confidences, 10).astype(int), 9)
    row("Known against unknown, mean AUROC", f"{np.mean(areas):.3f}")
    row("Calibration error", f"{np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(bins):.3f}")
    row("Known sounds rejected", f"{np.mean(rejected):.1%}")


def flipped_labels(source):
    shares, classes = [], sorted({token.label for token in source.tokens})
    for random in map(np.random.default_rng, range(5)):
        tokens = [token._replace(id=index) for index, token in enumerate(source.tokens)]
        flipped = random.choice(len(tokens), len(tokens) // 10, replace=False)
        for index in flipped:
            tokens[index] = tokens[index]._replace(
                label=random.choice([c for c in classes if c != tokens[index].label])
            )
        doubts = find_doubts(Learner().learn(tokens, source.cache))
        shares.append(np.isin(flipped, sorted(doubts, key=doubts.get)[: len(tokens) * 15 // 100]).mean())
    row("Flipped labels among the 15% most suspect", f"{np.mean(shares):.1%}")


if __name__ == "__main__":
    print("| | Usual recipe | Earmark |\n|---|---|---|")
    sources = {name: load_source(DATA / name) for name in ("esc10", "household", "office", "impacts", "whales")}
    for name, source in sources.items():
        row(
            name,
            f"{100 * evaluate(source.tokens, METHOD, cache=source.cache).accuracy:.1f}",
            list(folds(source.tokens)),
        )
    taps = [load_source(DATA / "taps" / part).tokens for part in ("train", "test")]
    row("taps, train → test", f"{100 * evaluate(taps[0], METHOD, test=taps[1]).accuracy:.1f}", [taps])
    runs = evaluate_in_noise(sources["office"].tokens, METHOD, [10, 0], cache=sources["office"].cache)
    row("office in pink noise, 10 dB / 0 dB", " / ".join(f"{100 * run.accuracy:.1f}" for run in runs))
    confidence_rows(list(sources.values())[:3])
    flipped_labels(sources["esc10"])
