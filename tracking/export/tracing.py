"""One method of a network, as an ONNX graph."""

import inspect
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from tracking.export import operators
from tracking.export.calls import Call
from tracking.export.shortcuts import take_shortcuts
from tracking.runtimes.graphs import Graph, Port

_OUTPUTS = {
    "tracker.encode": ["tokens"],
    "tracker.locate": ["response", "boxes"],
    "metricnet.forward": ["embedding"],
    "evaluator.describe": ["description"],
    "evaluator.judge": ["good"],
}


class _Method(nn.Module):
    def __init__(self, network: nn.Module, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.network, self.name)(*inputs)


def trace(network: nn.Module, method: str, calls: list[Call], file: Path, winograd: bool) -> Graph:
    """An axis whose length differs between the calls stays free."""
    name = method.partition(".")[2]
    largest = max(calls, key=lambda call: call.shapes)
    example = tuple(map(torch.as_tensor, largest.inputs))
    free = tuple(
        {
            at: torch.export.Dim.DYNAMIC
            for at, sizes in enumerate(zip(*seen, strict=True))
            if len({*sizes}) > 1
        }
        for seen in zip(*(call.shapes for call in calls), strict=True)
    )
    program = torch.onnx.export(
        take_shortcuts(_Method(network, name), example, winograd).eval(),
        example,
        input_names=list(inspect.signature(getattr(network, name)).parameters),
        output_names=_OUTPUTS.get(method),
        opset_version=operators.OPSET,
        dynamic_shapes=(free,) if any(free) else None,
        custom_translation_table=operators.translations(any(free)),
        verbose=False,
    )
    assert program
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # Stack traces, with this machine's paths.
    onnx.save(model, file)
    return Graph(inputs=list(map(_port, graph.input)), outputs=list(map(_port, graph.output)))


def _port(value: onnx.ValueInfoProto) -> Port:
    tensor = value.type.tensor_type
    return Port(
        name=value.name,
        type=onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).name,
        shape=[axis.dim_value or None for axis in tensor.shape.dim],
    )
