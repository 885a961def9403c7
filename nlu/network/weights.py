"""The weights that the graph only names: the encoder's, with the adapter merged in, as bytes."""

from collections.abc import Mapping, Sequence

import numpy as np

from nlu.network.inputs import Arrays
from nlu.network.pretrained import Pretrained

MARKS_WEIGHT = "marks.weight"
BLOCK = 32  # So many weights share a scale. With one for a whole row, some yeses are lost.
_ZERO = 128  # the byte that stands for 0


def merged(pretrained: Pretrained, names: Sequence[str], adapter: Mapping[str, np.ndarray]) -> Arrays:
    """An adapter of zeros gives the plain encoder."""
    weights = {MARKS_WEIGHT: adapter[MARKS_WEIGHT].astype(np.float32)}
    for name in names:
        weight = pretrained.weights(name)[name]  # One at a time, so that the floats never add up.
        if name in adapter:
            weight = weight + adapter[name]
        elif f"{name}.up" in adapter:
            up, down = (adapter[f"{name}.{part}"].astype(np.float32) for part in ("up", "down"))
            blocks = (weight + up @ down).reshape(len(weight), -1, BLOCK)
            weights[f"{name}.scale"] = scale = np.abs(blocks).max(-1, initial=1e-12) / (_ZERO - 1)
            weight = (np.rint(blocks / scale[..., None]) + _ZERO).astype(np.uint8)
        weights[name] = weight
    return weights
