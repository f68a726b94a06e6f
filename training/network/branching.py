"""Lets live input skip the final head: onnxruntime runs every node, whatever is asked for."""

import onnx
from onnx.helper import make_tensor_value_info

from ost_transcribe.methods.learned.model import IS_FINAL_INPUT


def make_final_head_optional(graph: onnx.GraphProto) -> None:
    """Put the nodes that only it needs under an `If`. Its outputs are empty when it is skipped."""
    final = [output.name for output in graph.output if output.name.startswith("final/")]
    needed = {output.name for output in graph.output} - set(final)
    always: list[onnx.NodeProto] = []
    optional: list[onnx.NodeProto] = []
    for node in reversed(graph.node):
        if is_needed := bool(needed.intersection(node.output)):
            needed.update(node.input)
        (always if is_needed else optional).insert(0, node)

    nothing = onnx.helper.make_tensor("", onnx.TensorProto.FLOAT, [0], [])
    skipped = [onnx.helper.make_node("Constant", [], [name], value=nothing) for name in final]
    choice = onnx.helper.make_node(
        "If",
        [IS_FINAL_INPUT],
        final,
        then_branch=_branch("run", optional, final),
        else_branch=_branch("skipped", skipped, final),
    )
    inputs = [*graph.input, make_tensor_value_info(IS_FINAL_INPUT, onnx.TensorProto.BOOL, [])]
    outputs = [
        make_tensor_value_info(each.name, each.type.tensor_type.elem_type, None)
        for each in graph.output
    ]
    graph.CopyFrom(
        onnx.helper.make_graph([*always, choice], graph.name, inputs, outputs, graph.initializer)
    )


def _branch(title: str, nodes: list[onnx.NodeProto], outputs: list[str]) -> onnx.GraphProto:
    """Its outputs need other names than those of the `If`."""
    names = {name: f"{name}.{title}" for name in outputs}
    declared = [
        make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names.values()
    ]
    branch = onnx.helper.make_graph(nodes, title, [], declared)
    for node in branch.node:
        for listed in (node.input, node.output):
            listed[:] = [names.get(name, name) for name in listed]
    return branch
