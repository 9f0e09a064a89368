"""Exports the demo's detector to ONNX: DETR with a ResNet-50, trained on COCO, Apache-2.0."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from torch import Tensor, nn

MODEL = "facebook/detr-resnet-50"
HEIGHT, WIDTH = 480, 640
IMAGENET_MEAN, IMAGENET_STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


class PlainOutputs(nn.Module):
    def __init__(self, detr: nn.Module) -> None:
        super().__init__()
        self.detr = detr

    def forward(self, pixel_values: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.detr(pixel_values)
        return outputs.logits, outputs.pred_boxes


def fold_constants(source: Path, target: Path) -> None:
    """At a fixed size, DETR's padding mask and position encoding are constants."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def describe(path: Path, names: dict[int, str]) -> None:
    """Adds the metadata from which Framewell takes the head, the labels and the input's scaling."""
    model = onnx.load(path)
    del model.opset_import[:]
    model.opset_import.append(onnx.helper.make_opsetid("", 17))
    metadata = {
        "names": json.dumps(dict(sorted(names.items()))),
        "head": "detr",
        "resize": "stretch",
        "mean": json.dumps(IMAGENET_MEAN),
        "std": json.dumps(IMAGENET_STD),
    }
    onnx.helper.set_model_props(model, metadata)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def check(path: Path, network: nn.Module) -> None:
    image = torch.randn(1, 3, HEIGHT, WIDTH)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    outputs = session.run(None, {"pixel_values": image.numpy()})
    for actual, expected in zip(outputs, network(image), strict=True):
        np.testing.assert_allclose(actual, expected.numpy(), atol=1e-2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    output.parent.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    detr = transformers.DetrForObjectDetection.from_pretrained(MODEL, attn_implementation="eager")
    network = PlainOutputs(detr).eval()
    with torch.no_grad(), tempfile.TemporaryDirectory(dir=output.parent) as folder:
        traced, folded = Path(folder, "traced.onnx"), Path(folder, "folded.onnx")
        torch.onnx.export(
            network,
            (torch.zeros(1, 3, HEIGHT, WIDTH),),
            traced,
            input_names=["pixel_values"],
            output_names=["logits", "pred_boxes"],
            opset_version=17,
            dynamo=False,
        )
        fold_constants(traced, folded)
        describe(folded, detr.config.id2label)
        check(folded, network)
        folded.replace(output)


if __name__ == "__main__":
    main()
