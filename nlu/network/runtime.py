"""Opens a graph in ONNX Runtime, which is imported nowhere else."""

import ctypes
import os
import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray


def release_spare_memory() -> None:
    """Opening a graph copies its weights several times, and glibc keeps the room that the copies took."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def open_graph(graph: Path | bytes, weights: Mapping[str, NDArray[Any]] | None = None) -> Any:
    """`weights` are those that the graph only names. The session keeps its own copy of them."""
    # Only this, set before the import, keeps the runtime from reporting to its makers that it has started.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one short message is too little work to share
    options.enable_cpu_mem_arena = False  # which would keep the memory of the longest message
    if weights:
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in weights.values()]
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
