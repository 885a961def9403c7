"""Fits the network's adapter and heads, with a checkpoint after each epoch."""

import os
import random
from collections.abc import Iterator, Sequence
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from nlu.network.inputs import Arrays
from nlu.network.pretrained import WEIGHTS_FILE, WORDS, Pretrained
from training.network.lessons import Syllabus
from training.network.model import Network
from training.network.muon import Muon

_OTHER_INPUTS = ("marks", "things", "numbers", "pairs")
_BATCH = 80
# Lessons in an epoch, so that a larger corpus takes no longer. The last, at the lowest rates, is short.
_MOST_SHOWN, _LAST_SHOWN = 75_000, 20_000
_RATE = 1.4e-3
_WARMING = 0.005  # the share of the epochs over which the rate rises, before it falls to nothing
_IMPOSSIBLE = -1e4
# A lesson whose last loss was under the first is skipped in proportion, but never shown less than the second.
_MASTERED, _LEAST_SHOWN = 0.15, 0.15
_HARD = 1.01  # one whose last loss was over this is shown twice
# Late in the run, each lesson is also shown with its vectors moved this far the way that hurts most.
# That keeps the network from leaning on small things, and so from being sure when it is wrong.
_NUDGE, _LATE = 0.2, 0.72


def _padded(arrays: Sequence[np.ndarray]) -> Tensor:
    shape = np.maximum(np.max([each.shape for each in arrays], 0), 1)
    batch = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, each in enumerate(arrays):
        batch[row][tuple(slice(size) for size in each.shape)] = each
    return torch.from_numpy(batch)


def _batches(examples: list[Arrays], chance: random.Random) -> list[list[Arrays]]:
    """Of like lengths, so that little time goes on padding."""
    examples = sorted(examples, key=lambda each: len(each["pieces"]) + chance.uniform(0, 2))
    batches = [examples[at : at + _BATCH] for at in range(0, len(examples), _BATCH)]
    chance.shuffle(batches)
    return batches


def _chance_of(scores: Tensor, right: Tensor) -> Tensor:
    """The logarithm of the chance of any right choice, which is 0 for padding."""
    chances = scores.log_softmax(-1).masked_fill(~right, _IMPOSSIBLE).logsumexp(-1)
    return chances * right.any(-1)


def _losses(scores: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
    edits = _chance_of(scores["edits"][:, None], batch["right_edits"]).sum(-1)
    orders = (scores["bases"].log_softmax(-1) + edits).masked_fill(~batch["right_bases"], _IMPOSSIBLE)
    shares = batch["topic_shares"]
    gains = (
        orders.logsumexp(-1)
        + _chance_of(scores["roles"], batch["right_roles"]).sum(-1)
        + _chance_of(scores["stances"][:, None], batch["right_stances"]).sum(-1)
        + _chance_of(scores["whom"], batch["right_whom"]) / 2
        + (shares * scores["topics"] - shares.xlogy(shares)).sum(-1) / 2
    )
    return -gains


def _learn(network: Network, vectors: Tensor, batch: dict[str, Tensor], shown: Tensor) -> Tensor:
    """Adds to the gradients. A lesson that is seldom shown counts for more, so that the chances stay true."""
    losses = _losses(network(vectors, *(batch[name] for name in _OTHER_INPUTS)), batch)
    (losses / shown).mean().backward()
    return losses.detach()


def _shown(folder: Path, numbers: list[int], seed: str) -> list[Arrays]:
    syllabus, pieces, chance = Syllabus(), Pretrained(folder).pieces, random.Random(seed)
    lessons = ((number, syllabus.show(number, pieces, chance)) for number in numbers)
    return [arrays | {"number": np.array([number])} for number, arrays in lessons if arrays]


def _epoch(folder: Path, times: Tensor, seed: str) -> list[list[Arrays]]:
    numbers = torch.repeat_interleave((times + torch.rand_like(times)).long()).tolist()
    with get_context("spawn").Pool(2) as pool:
        first, second = pool.starmap(
            _shown, [(folder, numbers[half::2], f"{seed} {half}") for half in (0, 1)]
        )
    return _batches(first + second, random.Random(seed))


def _optimizers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon fits the adapter in about half as many steps as Adam does."""
    trained = {name: each for name, each in network.named_parameters() if each.requires_grad}
    adapter = {name: each for name, each in trained.items() if name.startswith("layers") and each.ndim == 2}
    others = [each for name, each in trained.items() if name not in adapter]
    return [Muon(list(adapter.values())), torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)]


def fit(folder: Path, checkpoint: Path, epochs: int, seed: int) -> Iterator[tuple[Network, float]]:
    """The network and its loss after each epoch. `folder` holds the pretrained encoder."""
    # oneDNN compiles a product for each shape, and by default keeps too few.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "65536")
    torch.manual_seed(seed)
    weights = load_file(folder / WEIGHTS_FILE)
    words, places = weights[WORDS], torch.from_numpy(Pretrained(folder).places)
    network = Network(weights)
    trained = [each for each in network.parameters() if each.requires_grad]
    optimizers = _optimizers(network)
    shares = torch.from_numpy(Syllabus().shares()).float()
    done, losses = 0, torch.ones_like(shares)
    if checkpoint.exists():
        done, losses, learned, moments = torch.load(checkpoint)
        network.load_state_dict(learned)
        for optimizer, state in zip(optimizers, moments, strict=True):
            optimizer.load_state_dict(state)
        yield network, losses.mean().item()
    # Half precision is three times as fast where the processor has it, and slower where it has not.
    if any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16")):
        network.halve_precision()
    for epoch in range(done, epochs):
        torch.manual_seed(seed + epoch)
        shown = (losses / _MASTERED).clamp(_LEAST_SHOWN, 1)
        times = shares * (shown + (losses > _HARD))
        most = _LAST_SHOWN if 0 < epoch == epochs - 1 else _MOST_SHOWN
        batches = _epoch(folder, times * min(1, most / times.sum().item()), f"{seed} {epoch}")
        network.train()
        for step, examples in enumerate(track(batches, f"Epoch {epoch + 1} of {epochs}", transient=True)):
            progress = (epoch + step / len(batches)) / epochs
            rate = _RATE * min(progress / _WARMING + 0.01, 1 - progress)
            batch = {name: _padded([each[name] for each in examples]) for name in examples[0]}
            vectors = (words[batch["pieces"]] + places[: batch["pieces"].shape[1]]).requires_grad_()
            numbers = batch["number"].flatten()
            network.zero_grad()
            losses[numbers] = _learn(network, vectors, batch, shown[numbers])
            if progress >= _LATE and vectors.grad is not None:
                nudges = _NUDGE * functional.normalize(vectors.grad, dim=(1, 2), eps=1e-20)
                _learn(network, vectors.detach() + nudges, batch, shown[numbers])
            torch.nn.utils.clip_grad_norm_(trained, 1)
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = rate
                optimizer.step()
        unfinished = checkpoint.with_suffix(".part")
        torch.save(
            (epoch + 1, losses, network.state_dict(), [each.state_dict() for each in optimizers]), unfinished
        )
        unfinished.replace(checkpoint)
        yield network, losses.mean().item()
