"""Each schedule against the paper's equations in NumPy, given the same noise and order of rows."""

import itertools

import numpy as np
import pytest

X = np.random.default_rng(0).random((11, 6), dtype=np.float32)
NOISE, UNITS, BATCH, RATE, SEED = (0.5, 0.3, 0.1), (2, 3, 4), 4, 0.5, 7
BLOCK = np.repeat([0, 1, 2], UNITS)
ALL = BLOCK >= 0


def mix64(x):
    x = (x + 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def mix32(x):
    x = (x ^ x >> 16) * 0x85EBCA6B % 2**32
    x = (x ^ x >> 13) * 0xC2B2AE35 % 2**32
    return x ^ x >> 16


def key(*coordinates):
    bits = mix64(SEED)
    for coordinate in coordinates:
        bits = mix64(bits ^ coordinate)
    return bits


def uniform(step, stream, rows):
    keys = [key(1, step, stream, row) for row in rows]
    return np.array([[mix32(mix32((k + i) % 2**32) ^ k >> 32) >> 8 for i in range(6)] for k in keys]) / 2**24


def batches(epoch):
    order = list(range(len(X)))
    for i in range(len(X), 1, -1):
        j = key(2, epoch, i) % i
        order[i - 1], order[j] = order[j], order[i - 1]
    return [order[start : start + BATCH] for start in range(0, len(X), BATCH)]


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def train(weights, plan, epochs, streams):
    """plan(epoch, step) gives each unit's level, the units that learn, those that decode, and the decoder."""
    W, b, visible, steps = weights.astype(float), np.zeros(9), np.zeros((3, 6)), itertools.count()
    for epoch in range(epochs):
        for rows, step in zip(batches(epoch), steps, strict=False):
            levels, learn, decode, decoder = plan(epoch, step)
            noisy = np.stack(
                [X[rows] * (uniform(step, s, rows) >= v) for s, v in zip(streams, levels, strict=True)]
            )
            y = sigmoid(np.einsum("uri,ui->ru", noisy, W) + b) * decode
            error = (sigmoid(y @ W + visible[decoder]) - X[rows]) / len(rows)
            delta = error @ W.T * y * (1 - y)
            W -= RATE * learn[:, None] * (y.T @ error + np.einsum("ru,uri->ui", delta, noisy))
            b -= RATE * learn * delta.sum(0)
            visible[decoder] -= RATE * error.sum(0)
    return W, b, visible


def levels(blocks):
    return np.take(NOISE, np.broadcast_to(blocks, 9))


PLANS = {
    ("cascade", 0): lambda e, _: (levels(np.minimum(BLOCK, e // 2)), e // 2 <= BLOCK, ALL, 0),
    ("joint", 0): lambda *_: (levels(BLOCK), ALL, ALL, 0),
    ("alternating", 0): lambda _, step: (levels(BLOCK), step % 3 == BLOCK, ALL, 0),
    ("alternating", 2): lambda e, _: (levels(BLOCK), e // 2 % 3 == BLOCK, ALL, 0),
    ("scheduled", 0): lambda e, _: (levels(e // 2), ALL, ALL, 0),
    ("independent", 0): lambda e, _: (levels(BLOCK), e // 2 == BLOCK, e // 2 == BLOCK, e // 2),
}


@pytest.mark.parametrize("device", ["cpu", "reference"])
@pytest.mark.parametrize("independent_noise", [False, True])
@pytest.mark.parametrize(("schedule", "switch_every"), PLANS)
def test_a_schedule_follows_numpy(make, schedule, switch_every, independent_noise, device):
    ae = make(noise=NOISE, units=UNITS, batch_size=BATCH, learning_rate=RATE, random_state=SEED, epochs=0)
    start = ae.fit(X).components_
    ae.set_params(schedule=schedule, switch_every=switch_every, independent_noise=independent_noise)
    ae.set_params(epochs=(2, 2, 2), device=device).fit(X)

    streams = BLOCK * (independent_noise and schedule not in ("scheduled", "independent"))
    W, b, visible = train(start, PLANS[schedule, switch_every], 6, streams.tolist())
    decoders = 3 if schedule == "independent" else 1
    np.testing.assert_allclose(ae.components_, W, atol=1e-5)
    np.testing.assert_allclose(ae.intercept_hidden_, b, atol=1e-5)
    np.testing.assert_allclose(ae.intercept_visible_, visible[:decoders].squeeze(), atol=1e-5)
    expected = sigmoid((sigmoid(X @ W.T + b) @ W + visible.sum(0)) / decoders)
    np.testing.assert_allclose(ae.inverse_transform(ae.transform(X)), expected, atol=1e-5)


def test_adam_counts_each_blocks_own_updates(make):
    """Adam's first update moves a weight by the rate, whenever its block's turn comes."""
    ae = make(schedule="alternating", optimizer="adam", learning_rate=0.01, batch_size=len(X), epochs=0)
    start = ae.fit(X).components_
    np.testing.assert_allclose(abs(ae.set_params(epochs=2).fit(X).components_ - start), 0.01, rtol=0.02)
