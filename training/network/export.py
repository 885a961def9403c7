"""Writes a fitted network as an ONNX graph and an adapter, without the pretrained weights."""

import io
import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save
from torch import Tensor, nn

from nlu.network.inputs import MARKS, PAIR_MARKS, POOLS
from nlu.network.session import OUTPUTS
from nlu.network.shipped import ADAPTER_FILE, GRAPH_FILE, NOTES_FILE
from nlu.network.weights import BLOCK, MARKS_WEIGHT
from training.network.model import Adapted, Network

# The name of each axis that varies from message to message, or else its size.
_AXES: dict[str, tuple[str | int, ...]] = {
    "vectors": (1, "pieces", 384),
    "marks": (1, "pieces", len(MARKS)),
    "things": (1, "things", POOLS, "pieces"),
    "numbers": (1, "numbers", "pieces"),
    "pairs": (1, "things", "numbers", PAIR_MARKS),
}
_OWN_OPS = "com.microsoft"  # those that ONNX Runtime adds
_TRIAL_SIZES = {"pieces": 7, "things": 3, "numbers": 5}


class _Merged(nn.Module):
    """Stands in for an adapted layer. Only the shapes of its weights are used."""

    def __init__(self, layer: Adapted) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(layer.weight.T.float()), layer.bias

    def forward(self, states: Tensor) -> Tensor:
        return states @ self.weight + self.bias


def _split(network: Network) -> tuple[Network, dict[str, Tensor]]:
    """A copy with plain layers, and the adapter, named for the pretrained weights that it adds to."""
    plain, adapter = deepcopy(network), {MARKS_WEIGHT: network.marks.weight}
    for name, layer in network.named_modules():
        if isinstance(layer, Adapted):
            weight, bias = (network.pretrained_names[f"{name}.{part}"] for part in ("weight", "bias"))
            adapter |= {f"{weight}.up": layer.up.weight, f"{weight}.down": layer.down.weight}
            adapter[bias] = layer.up.bias
            plain.set_submodule(name, _Merged(layer))
    return plain, adapter


def _traced(network: Network) -> onnx.ModelProto:
    trial = [torch.ones([_TRIAL_SIZES.get(axis, axis) for axis in axes]) for axes in _AXES.values()]  # type: ignore[arg-type]
    varying = {
        name: {at: a for at, a in enumerate(axes) if isinstance(a, str)} for name, axes in _AXES.items()
    }
    file = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        tuple(trial),
        file,
        input_names=list(_AXES),
        output_names=list(OUTPUTS),
        dynamic_axes=varying,
        opset_version=17,
        do_constant_folding=False,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def _only_named(name: str, kind: int, shape: Sequence[int]) -> TensorProto:
    weight = TensorProto(name=name, data_type=kind, dims=shape, data_location=TensorProto.EXTERNAL)
    weight.external_data.add(key="location", value="pretrained")
    return weight


def _quantise(model: onnx.ModelProto) -> None:
    """Each product with a matrix of the encoder becomes one of integers. The heads stay as they are."""
    borrowed = {each.name: each for each in model.graph.initializer if each.external_data}
    for node in model.graph.node:
        if node.op_type == "MatMul" and (weight := borrowed.get(node.input[1])):
            inputs, outputs = weight.dims
            blocks, scale = (outputs, inputs // BLOCK), f"{weight.name}.scale"
            weight.CopyFrom(_only_named(weight.name, TensorProto.UINT8, (*blocks, BLOCK)))
            model.graph.initializer.append(_only_named(scale, TensorProto.FLOAT, blocks))
            # At this level the states are rounded to bytes too, block by block.
            how = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
            node.CopyFrom(
                helper.make_node("MatMulNBits", [*node.input, scale], node.output, domain=_OWN_OPS, **how)
            )
    model.opset_import.append(helper.make_opsetid(_OWN_OPS, 1))


def export(network: Network, folder: Path, notes: Mapping[str, object]) -> None:
    """Trained weights are stored in half precision, and the others only by their names in the encoder."""
    plain, adapter = _split(network)
    model, outside = _traced(plain), network.pretrained_names | {MARKS_WEIGHT: MARKS_WEIGHT}
    graph = model.graph
    for node in graph.node:
        node.input[:] = [outside.get(each, each) for each in node.input]
    for weight in graph.initializer:
        name = weight.name
        if name in outside:
            weight.CopyFrom(_only_named(outside[name], TensorProto.FLOAT, weight.dims))
        else:
            weight.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}.half")
            )
            graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT))
    _quantise(model)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH_FILE).write_bytes(model.SerializeToString())
    halved = {name: each.detach().half().numpy() for name, each in adapter.items()}
    (folder / ADAPTER_FILE).write_bytes(save(halved))
    text = json.dumps({**notes, "pretrained_weights": list(network.pretrained_names.values())}, indent=1)
    (folder / NOTES_FILE).write_text(text + "\n", encoding="utf-8")
