"""Static quantisation of a graph: int8 weights for each channel, and uint8 inputs to the layers that cost."""

import math
from pathlib import Path

import onnx
from onnxruntime import quantization

from tracking.export.calls import Call

_OPERATORS = ["Conv", "MatMul", "Gemm"]
_MIN_WEIGHTS = 5000
"""A smaller layer saves no time, and the ones that give scores and boxes are among them."""


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, model: onnx.ModelProto, calls: list[Call]) -> None:
        names = [port.name for port in model.graph.input]
        self._left = (dict(zip(names, call.inputs, strict=True)) for call in calls)

    def get_next(self) -> dict[str, object] | None:
        return next(self._left, None)  # type: ignore[arg-type]


def quantise(file: Path, calls: list[Call]) -> None:
    """In place. Products of two activations, as in attention, stay in float32."""
    model = onnx.load(file)
    large = {weight.name for weight in model.graph.initializer if math.prod(weight.dims) >= _MIN_WEIGHTS}
    chosen = [n.name for n in model.graph.node if n.op_type in _OPERATORS and n.input[1] in large]
    if chosen:
        quantization.quantize_static(
            model,
            file,
            _Examples(model, calls),
            op_types_to_quantize=_OPERATORS,
            nodes_to_quantize=chosen,
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={"OpTypesToExcludeOutputQuantization": _OPERATORS, "QuantizeBias": False},
        )
