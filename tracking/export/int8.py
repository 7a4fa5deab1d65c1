"""Static quantisation of a graph: int8 weights for each channel, and uint8 inputs to the layers that cost.

Weights use 7 of their bits. Without VNNI a CPU adds products in 16 bits, where whole ones would overflow.
"""

import math
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from tracking.boxes import Array
from tracking.export.calls import Call
from tracking.export.operators import WIDE

_OPERATORS = ["Conv", "MatMul", "Gemm"]
_MIN_WEIGHTS = 5000
"""A smaller layer saves no time, and the ones that give scores and boxes are among them."""


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, model: onnx.ModelProto, calls: list[Call]) -> None:
        names = [port.name for port in model.graph.input]
        self._left = (dict(zip(names, call.inputs, strict=True)) for call in calls)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._left, None)


def quantise(file: Path, calls: list[Call]) -> None:
    """In place. Attention stays in float32, but for the scores of a wide read of a memory."""
    model = onnx.load(file)
    large = {weight.name for weight in model.graph.initializer if math.prod(weight.dims) >= _MIN_WEIGHTS}
    chosen = [n.name for n in model.graph.node if n.op_type in _OPERATORS and n.input[1] in large]
    scores = _memory_scores(model.graph)
    # Both sides are signed, or OpenVINO keeps float32.
    signed = {"quant_type": quantization.QuantType.QInt8, "symmetric": True}
    if chosen:
        quantization.quantize_static(
            model,
            file,
            _Examples(model, calls),
            op_types_to_quantize=_OPERATORS,
            nodes_to_quantize=chosen + [node.name for node in scores],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={
                "OpTypesToExcludeOutputQuantization": _OPERATORS,
                "QuantizeBias": False,
                "TensorQuantOverrides": {side: [signed] for node in scores for side in node.input},
            },
        )
    if scores:
        _halve(file, {f"{node.input[1]}_scale" for node in scores})


def _halve(file: Path, scales: set[str]) -> None:
    """Leaves the tensors of these scales 7 bits. The quantiser does that only for weights."""
    model = onnx.load(file)
    for scale in (constant for constant in model.graph.initializer if constant.name in scales):
        doubled = np.asarray(2 * onnx.numpy_helper.to_array(scale))
        scale.CopyFrom(onnx.numpy_helper.from_array(doubled, scale.name))
    onnx.save(model, file)


def _memory_scores(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The products whose left side is any number of wide rows."""
    shapes = {v.name: [axis.dim_value for axis in v.type.tensor_type.shape.dim] for v in graph.value_info}
    keys = {name for name, shape in shapes.items() if shape[-2:-1] == [0] and shape[-1] >= WIDE}
    return [node for node in graph.node if node.op_type == "MatMul" and node.input[0] in keys]
