"""The network in PyTorch: a frozen BERT encoder with a low-rank adapter, and the heads that read it."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from nlu.labels import TOPIC_KINDS, Role, Stance, Whom
from nlu.network.edits import BASES, PLAIN, POINTING
from nlu.network.inputs import MARKS, PAIR_MARKS, POOLS

RANK = 32
HEADS = 12
_HIDDEN = 192
_DROPOUT = 0.05
_GAIN = 2  # brings the encoder's output to about unit variance, at which the heads learn faster
_FAR_BELOW = -1e4  # a score that softmax ignores


class _LowRank(torch.autograd.Function):
    """One product with the summed weight. Autograd alone would work out that whole weight's gradient."""

    @staticmethod
    def forward(saved: Any, rows: Tensor, weight: Tensor, bias: Tensor, down: Tensor, up: Tensor) -> Tensor:
        summed = torch.addmm(weight, up, down)
        saved.save_for_backward(rows, summed, down, up)
        return functional.linear(rows, summed, bias)

    @staticmethod
    def backward(saved: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        rows, summed, down, up = saved.saved_tensors
        return slope @ summed, None, slope.sum(0), (slope @ up).T @ rows, slope.T @ (rows @ down.T)


class Adapted(nn.Module):
    """A pretrained linear layer, plus a learned one of low rank. It works in the precision of the first."""

    def __init__(self, weights: Mapping[str, Tensor], name: str) -> None:
        super().__init__()
        self.weight = nn.Parameter(weights[f"{name}.weight"], requires_grad=False)
        self.bias = nn.Parameter(weights[f"{name}.bias"], requires_grad=False)
        self.down = nn.Linear(self.weight.shape[1], RANK, bias=False)
        self.up = nn.Linear(RANK, self.weight.shape[0])
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)

    def forward(self, states: Tensor) -> Tensor:
        rows, bias, down, up = (
            each.to(self.weight.dtype)
            for each in (states.flatten(0, 1), self.bias + self.up.bias, self.down.weight, self.up.weight)
        )
        return _LowRank.apply(rows, self.weight, bias, down, up).reshape(*states.shape[:2], -1)


def _norm(weights: Mapping[str, Tensor], name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(weights[f"{name}.weight"]), eps=1e-12)
    norm.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")}, assign=True)
    return norm.requires_grad_(False)


class _Layer(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], name: str) -> None:
        super().__init__()
        self.query = Adapted(weights, f"{name}.attention.self.query")
        self.key = Adapted(weights, f"{name}.attention.self.key")
        self.value = Adapted(weights, f"{name}.attention.self.value")
        self.mix = Adapted(weights, f"{name}.attention.output.dense")
        self.mixed = _norm(weights, f"{name}.attention.output.LayerNorm")
        self.widen = Adapted(weights, f"{name}.intermediate.dense")
        self.narrow = Adapted(weights, f"{name}.output.dense")
        self.narrowed = _norm(weights, f"{name}.output.LayerNorm")

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        rounded = states.type_as(self.query.weight)
        query, key, value = (
            part(rounded).reshape(states.shape[0], states.shape[1], HEADS, -1).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        scores = query @ key.transpose(2, 3) * (self.query.weight.shape[0] // HEADS) ** -0.5 + padding
        attended = (scores.softmax(-1).type_as(value) @ value).transpose(1, 2).flatten(2)
        states = self.mixed(states + self.mix(attended))
        wide = functional.gelu(self.widen(states))
        return self.narrowed(states + self.narrow(wide))


def _head(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, outputs))


def _mean(shares: Tensor, states: Tensor) -> Tensor:
    return shares @ states / shares.sum(-1, keepdim=True).clamp(min=1)


class Network(nn.Module):
    """It takes a batch of `nlu.network.inputs.write`'s arrays, with the pieces' vectors looked up."""

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        width = len(weights["embeddings.LayerNorm.weight"])
        depth = sum(name.endswith("attention.self.query.weight") for name in weights)
        self.marks = nn.Linear(len(MARKS), width, bias=False)
        nn.init.normal_(self.marks.weight, std=0.01)
        self.embedded = _norm(weights, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(_Layer(weights, f"encoder.layer.{at}") for at in range(depth))
        self.dropout = nn.Dropout(_DROPOUT)
        self.bases = _head(2 * width, len(BASES) + 1)
        self.stances = _head(2 * width, len(Stance))
        self.whom = nn.Linear(2 * width, len(Whom))
        self.topics = nn.ModuleList(nn.Linear(2 * width, len(kind) + 1) for kind in TOPIC_KINDS)
        self.roles = _head(width, len(Role))
        self.thing = nn.Linear(POOLS * width, _HIDDEN)
        self.setting = nn.Linear(2 * width, _HIDDEN, bias=False)
        self.plain = nn.Linear(_HIDDEN, len(PLAIN))
        self.seeking = nn.Linear(_HIDDEN, _HIDDEN)
        self.sought = nn.Linear(width, 2 * _HIDDEN)
        self.pair = nn.Linear(PAIR_MARKS, _HIDDEN)
        self.pointing = nn.Linear(2 * _HIDDEN, len(POINTING))
        stored = {weight.data_ptr(): name for name, weight in weights.items()}
        frozen = ((name, each) for name, each in self.named_parameters() if not each.requires_grad)
        self.pretrained_names = {name: stored[each.data_ptr()] for name, each in frozen}

    def halve_precision(self) -> None:
        """Of the encoder's products, which are most of the work."""
        for layer in self.modules():
            if isinstance(layer, Adapted):
                layer.weight.data = layer.weight.bfloat16()

    def forward(
        self, vectors: Tensor, marks: Tensor, things: Tensor, numbers: Tensor, pairs: Tensor
    ) -> dict[str, Tensor]:
        """Every piece has a mark, so padding is known by having none."""
        padding = (1 - marks.amax(-1))[:, None, None] * _FAR_BELOW
        states = self.dropout(self.embedded(vectors + self.marks(marks)))
        for layer in self.layers:
            states = layer(states, padding)
        states = self.dropout(states) * _GAIN
        sentence = _mean(marks[:, None, :, :2].sum(-1), states)[:, 0]
        whole = torch.cat([states[:, 0], sentence], -1)
        pooled = _mean(things.flatten(1, 2), states).reshape(states.shape[0], -1, self.thing.in_features)
        thing = functional.gelu(self.thing(pooled) + self.setting(whole)[:, None])
        number = _mean(numbers, states)
        seeking = self.seeking(thing)[:, :, None]
        added, matched = self.sought(number)[:, None].chunk(2, -1)
        joint = torch.cat([functional.gelu(seeking + added + self.pair(pairs)), seeking * matched], -1)
        pointing = self.pointing(joint) + (1 - numbers.amax(-1))[:, None, :, None] * _FAR_BELOW
        # Each kind's last choice is no topic.
        topics = [kind(whole).log_softmax(-1) for kind in self.topics]
        return {
            "sentence": sentence,
            "bases": self.bases(whole),
            "edits": torch.cat([self.plain(thing), pointing.flatten(2)], -1),
            "roles": self.roles(number),
            "stances": self.stances(whole),
            "whom": self.whom(whole),
            "topics": torch.cat(topics, -1),
        }
