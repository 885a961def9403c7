"""The Muon optimizer (Jordan et al., 2024), for many small matrices at once.

PyTorch's own takes them one at a time, and so takes three times as long over an adapter.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn
from torch.nn import functional

_MOMENTUM, _DECAY = 0.9, 0.05
_QUINTIC, _ROUNDS = (3.4445, -4.775, 2.0315), 5
_ADAMS_STEP = 0.2  # the usual size of AdamW's, so that one rate suits both


def _orthogonal(wide: Tensor) -> Tensor:
    """Brings each matrix's singular values near 1."""
    a, b, c = _QUINTIC
    wide = functional.normalize(wide, dim=(1, 2), eps=1e-7)
    for _ in range(_ROUNDS):
        square = wide @ wide.mT
        wide = torch.baddbmm(wide, b * square + c * square @ square, wide, beta=a)
    return wide


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": 0})

    def step(self) -> None:
        rate, alike = self.param_groups[0]["lr"], defaultdict(list)
        for matrix in self.param_groups[0]["params"]:
            alike[matrix.shape].append(matrix)
        for (rows, columns), matrices in alike.items():
            slopes = torch.stack([each.grad for each in matrices])
            moving = self.state[matrices[0]].setdefault("moving", torch.zeros_like(slopes))
            ahead = slopes.lerp(moving.lerp_(slopes, 1 - _MOMENTUM), _MOMENTUM)
            steps = _orthogonal(ahead) if rows <= columns else _orthogonal(ahead.mT).mT
            for matrix, step in zip(matrices, steps, strict=True):
                matrix.data.mul_(1 - rate * _DECAY).sub_(
                    step, alpha=rate * _ADAMS_STEP * max(rows, columns) ** 0.5
                )
