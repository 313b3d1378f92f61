"""The ranker: a linear term plus sixteen ReLU units, trained by Adagrad on a softmax over the candidates."""

import numpy as np

from models.blend.inputs import FEATURES, TRAITS_FROM, Feature
from models.compiled import Record, integer, kernel
from models.lanes import (
    WIDTH,
    Lanes,
    exp2,
    inverse_root,
    larger,
    load,
    lowest,
    spread,
    store,
    total,
    where_positive,
)
from models.memory import one_record
from models.ranking.records import Source
from models.words.matching import RELATIVE

_LINEAR_ROWS = -(-TRAITS_FROM // WIDTH)
_OUTPUT = FEATURES * WIDTH
_LINEAR = _OUTPUT + WIDTH
_SIZE = _LINEAR + _LINEAR_ROWS * WIDTH
_PACE, _LINEAR_PACE = 0.1, 0.03
_LEAK = 0.9999
_RIVALS = 16
_FAR_BEHIND = -1e30
_BITS_PER_NAT = 1 / np.log(2)

NETWORK = np.dtype(
    [
        *((name, "f4", _SIZE) for name in ("weights", "gradient", "squares", "paces")),
        ("lessons", "i8"),
        ("text_lessons", "i8"),
        ("unused_sources", "u1", len(Source)),
    ]
)
"""Each array holds a row of hidden units for every feature, then the output weights, then the linear ones."""

# What is sensible before the first lesson.
_COMMON_SENSE = {
    RELATIVE: 4.0,
    Feature.SHARE_HOURS: 0.5,
    Feature.SHARE_DAYS: 0.7,
    Feature.SHARE_MONTH: 0.5,
    Feature.FOLLOWS_LAST: 0.3,
    Feature.FOLLOWS_RECENT: 0.5,
    Feature.ANNIVERSARY: 1.0,
    Feature.USED: 1.0,
    Feature.PASSED: -1.5,
    Feature.OWN_DAY: 0.5,
    Feature.OWN_WEEKS: 1.0,
    Feature.OWN_ORDER: 0.5,
}


def new_network(seed: int) -> Record:
    network, random = one_record(NETWORK), np.random.default_rng(seed)
    weights = network["weights"]
    weights[:_OUTPUT] = random.normal(0, 0.15, _OUTPUT)
    weights[_OUTPUT:_LINEAR] = np.resize([0.1, -0.1], WIDTH)
    for feature, weight in _COMMON_SENSE.items():
        weights[_LINEAR + feature] = weight
    network["squares"], network["paces"] = 1, _PACE
    network["paces"][_LINEAR:] = _LINEAR_PACE
    return network


def layers_of(network: Record) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hidden weights by feature and unit, the output weights, and the linear ones."""
    hidden, output, linear = np.split(network["weights"], [_OUTPUT, _LINEAR])
    return hidden.reshape(FEATURES, WIDTH), output, linear[:TRAITS_FROM]


def relearn(network: Record, feature: int) -> None:
    """Forget what was learned of a feature that has changed its meaning, and take up today's paces."""
    fresh, places = new_network(seed=0), _places_of(feature)
    network["weights"][places] = 0
    network["weights"][_LINEAR + feature] = fresh["weights"][_LINEAR + feature]
    network["squares"][places], network["paces"] = 1, fresh["paces"]


def mute(network: Record, feature: int) -> None:
    """Make the network deaf to a feature, to measure what it adds."""
    places = _places_of(feature)
    network["weights"][places] = network["paces"][places] = 0


def _places_of(feature: int) -> list[int]:
    return [*range(feature * WIDTH, (feature + 1) * WIDTH), *[_LINEAR + feature] * (feature < TRAITS_FROM)]


@kernel
def score(weights: np.ndarray, pool: Record) -> None:
    """Give each candidate its probability of being the user's next item."""
    store(pool.bias, 0, _user_bias(weights, pool))
    for at in range(0, pool.count, WIDTH):
        inputs = _inputs_of(pool, at)
        scores = load(pool.affinities, at)
        for feature in pool.inputs[:inputs]:
            scores += weights[_LINEAR + feature] * load(pool.features, (feature, at))
        for unit in range(0, WIDTH, 4):
            scores += _four_units(weights, pool, at, unit, inputs)
        store(pool.scores, at, scores)
    _softmax(pool.scores, pool.count)


@kernel
def train(network: Record, pool: Record, taken: np.ndarray, offset: float) -> None:
    """One step towards the candidates `taken`, away from a sample of all in proportion to their scores.

    The sample is systematic: evenly spaced along the summed probabilities, from an `offset` in [0, 1).
    """
    bias, to_bias = load(pool.bias, 0), spread(0)
    for at in taken:
        to_bias += _add_gradient(network, pool, bias, integer(at), np.float32(-1))
    reached, drawn = offset, 0
    for at in range(pool.count):
        reached += pool.scores[at] * _RIVALS
        if reached >= drawn + 1:
            error = np.float32((int(reached) - drawn) * len(taken) / _RIVALS)
            to_bias += _add_gradient(network, pool, bias, at, error)
            drawn = int(reached)
    for feature in range(TRAITS_FROM, FEATURES):
        store(network.gradient, feature * WIDTH, to_bias * pool.traits[feature])
    _descend(network, np.float32(len(taken) ** -0.25))


@kernel
def _inputs_of(pool: Record, at: int) -> int:
    return integer(pool.own_inputs if at < pool.own_count else pool.common_inputs)


@kernel
def _user_bias(weights: np.ndarray, pool: Record) -> Lanes:
    bias = spread(0)
    for feature in range(TRAITS_FROM, FEATURES):
        bias += load(weights, feature * WIDTH) * pool.traits[feature]
    return bias


@kernel
def _four_units(weights: np.ndarray, pool: Record, at: int, unit: int, inputs: int) -> Lanes:
    """Four at a time fill the processor's registers."""
    bias = pool.bias
    one, two, three, four = (
        spread(bias[unit]),
        spread(bias[unit + 1]),
        spread(bias[unit + 2]),
        spread(bias[unit + 3]),
    )
    for feature in pool.inputs[:inputs]:
        values, row = load(pool.features, (feature, at)), np.uint64(feature * WIDTH + unit)
        one += weights[row] * values
        two += weights[row + np.uint64(1)] * values
        three += weights[row + np.uint64(2)] * values
        four += weights[row + np.uint64(3)] * values
    out = _OUTPUT + unit
    return (weights[out] * larger(one, 0) + weights[out + 1] * larger(two, 0)) + (
        weights[out + 2] * larger(three, 0) + weights[out + 3] * larger(four, 0)
    )


@kernel
def _softmax(scores: np.ndarray, count: int) -> None:
    store(scores, count, _FAR_BEHIND)
    peaks = spread(_FAR_BEHIND)
    for at in range(0, count, WIDTH):
        peaks = larger(peaks, load(scores, at))
    best, mass = -lowest(0 - peaks), spread(0)
    for at in range(0, count, WIDTH):
        store(scores, at, exp2((load(scores, at) - best) * _BITS_PER_NAT))
        mass += load(scores, at)
    scale = 1 / total(mass)
    for at in range(0, count, WIDTH):
        store(scores, at, load(scores, at) * scale)


@kernel
def _add_gradient(network: Record, pool: Record, bias: Lanes, at: int, error: np.float32) -> Lanes:
    """Returns the gradient at the hidden units."""
    weights, gradient = network.weights, network.gradient
    features = pool.inputs[: _inputs_of(pool, at)]
    hidden = bias
    for feature in features:
        hidden += load(weights, feature * WIDTH) * pool.features[feature, at]
    store(gradient, _OUTPUT, load(gradient, _OUTPUT) + larger(hidden, 0) * error)
    to_hidden = where_positive(hidden, load(weights, _OUTPUT) * error)
    for feature in features:
        value = pool.features[feature, at]
        store(gradient, feature * WIDTH, load(gradient, feature * WIDTH) + to_hidden * value)
        gradient[_LINEAR + feature] += error * value
    return to_hidden


@kernel
def _descend(network: Record, scale: np.float32) -> None:
    """The sum of squares leaks slowly, so that the network never stops learning."""
    for at in range(0, _SIZE, WIDTH):
        gradient = load(network.gradient, at) * scale
        squares = larger(load(network.squares, at) * _LEAK + gradient * gradient, 0.5)
        store(network.squares, at, squares)
        step = load(network.paces, at) * gradient * inverse_root(squares)
        store(network.weights, at, load(network.weights, at) - step)
        store(network.gradient, at, 0)
