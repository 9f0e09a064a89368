"""Exports the networks that Framewell must run, each with inputs for check_zoo.py."""

import argparse
import os
import shutil
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import torch

import architectures as own

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}


def picture(shape, low=-1.0, high=1.0):
    """Flat tiles, which give a network edges to see and compress well."""
    tiles = torch.rand(*shape[:2], *(-(-side // 8) for side in shape[2:]))
    return torch.nn.functional.interpolate(tiles, size=shape[2:]) * (high - low) + low


def enliven(net, side):
    """Scales each convolution's output. Default weights let the signal die out, and gates or
    exponentials at full strength would magnify every rounding."""

    def rescale(layer, _, output):
        is_gate = output[0, 0].numel() == 1
        gain = (0.1 if is_gate else 2) / output.std()
        for values in layer.parameters():
            values *= gain
        return output * gain

    layers = [m for m in net.modules() if isinstance(m, torch.nn.Conv2d) and m.out_channels > 1]
    for layer in layers:
        if layer.bias is not None:
            layer.bias *= 0.1
    hooks = [layer.register_forward_hook(rescale) for layer in layers]
    net(picture((2, 3, side, side)))
    for hook in hooks:
        hook.remove()
    return net


def save_inputs(path, *requests):
    for index, inputs in enumerate(requests):
        arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
        np.savez_compressed(path.with_suffix(f".{index}.npz"), **arrays)


def axes_of(tensor, open_axes):
    """A mask has an image's axes but the channels."""
    kept = [axis for axis in range(5) if axis != 1 or tensor.dim() != 3]
    return {kept.index(axis): f"side{axis}" for axis in open_axes}


def export(path, net, *requests, opset=17, dynamo=False, open_axes=(), outputs=None):
    """Traces the first request. The others try other sizes along `open_axes`."""
    names = list(requests[0])
    if dynamo:
        axes = [dict.fromkeys(open_axes, torch.export.Dim.AUTO)] * len(names)
        options = {"dynamic_shapes": (tuple(axes),) if isinstance(net, own.Fields) else axes}
    else:
        options = {"dynamic_axes": {name: axes_of(requests[0][name], open_axes) for name in names}}
    torch.onnx.export(
        net.eval(),
        tuple(requests[0].values()),
        path,
        input_names=names,
        output_names=outputs,
        opset_version=opset,
        dynamo=dynamo,
        verbose=False,
        **(options if open_axes else {}),
    )
    save_inputs(path, *requests)


def images(*shapes, name="images"):
    return [{name: picture(shape)} for shape in shapes]


def ultralytics(config, path, side=320, **options):
    from ultralytics import YOLO

    model = YOLO(f"{config}.yaml")
    enliven(model.model.eval(), side)
    with tempfile.TemporaryDirectory() as folder:
        model.model.yaml["yaml_file"] = f"{folder}/model.yaml"
        shutil.move(model.export(format="onnx", imgsz=side, **options), path)
    shapes = [(1, 3, side, side)] + [(2, 3, 192, 256)] * options.get("dynamic", False)
    save_inputs(path, *({"images": picture(shape)} for shape in shapes))


def yolox(path, decoded=False):
    from yolox.models import YOLOPAFPN, YOLOX, YOLOXHead

    net = YOLOX(YOLOPAFPN(0.33, 0.25, depthwise=True), YOLOXHead(80, 0.25, depthwise=True)).eval()
    net.head.decode_in_inference = decoded
    for layer in enliven(net, 256).head.reg_preds:
        layer.weight *= 0.1
    export(path, net, {"images": picture((1, 3, 256, 256))}, opset=11)


def torchvision_net(name):
    import torchvision

    return enliven(torchvision.models.get_model(name).eval(), 224)


def timm_net(name, pretrained=False):
    import timm

    net = timm.create_model(name, pretrained=pretrained).eval()
    return net if pretrained else enliven(net, 224)


def classifier(make, name, path, open_axes=(0,), **options):
    export(path, make(name), *images((2, 3, 224, 224)), open_axes=open_axes, **options)


def trained(kind, name, *fields):
    import transformers

    return own.Fields(getattr(transformers, kind).from_pretrained(name), *fields)


def detr(path, open_axes=(), **options):
    net = trained("DetrForObjectDetection", "facebook/detr-resnet-50", "logits", "pred_boxes")
    requests = images((2, 3, 160, 224), (1, 3, 200, 136), name="pixel_values")
    for request in requests:
        request["pixel_mask"] = torch.ones_like(request["pixel_values"][:, 0], dtype=torch.int64)
        request["pixel_mask"][..., -40:] = 0
    export(path, net, *requests[: 2 if open_axes else 1], open_axes=open_axes, **options)


def dinov2(path, **options):
    net = trained("Dinov2Model", "facebook/dinov2-small", "last_hidden_state")
    requests = images((2, 3, 112, 154), (1, 3, 224, 224), name="pixel_values")
    export(path, net, *requests, open_axes=(0, 2, 3), **options)


def vit(path, **options):
    net = trained("ViTForImageClassification", "google/vit-base-patch16-224", "logits")
    export(path, net, *images((2, 3, 224, 224), name="pixel_values"), open_axes=(0,), **options)


def rt_detr(path, deployed=False, **options):
    from transformers import RTDetrConfig, RTDetrForObjectDetection, RTDetrResNetConfig

    widths = [64, 128, 256, 512]
    backbone = RTDetrResNetConfig(
        hidden_sizes=widths, depths=[2] * 4, layer_type="basic", out_indices=[2, 3, 4]
    )
    config = RTDetrConfig(
        backbone_config=backbone,
        encoder_in_channels=widths[1:],
        hidden_expansion=0.5,
        decoder_layers=3,
        num_labels=80,
    )
    net = enliven(RTDetrForObjectDetection(config).eval(), 256)
    for name, values in net.named_parameters():
        # These start as zeros, which would leave the sampling and the boxes untested.
        if name.endswith("weight") and not values.any():
            values.normal_(0, 0.02)
    request = {"images": picture((2, 3, 256, 256))}
    if deployed:
        request["orig_target_sizes"] = torch.tensor([[640, 480], [1920, 1080]])
        net, outputs = own.RankedBoxes(net), ["labels", "boxes", "scores"]
    else:
        net, outputs = own.Fields(net, "logits", "pred_boxes"), ["logits", "pred_boxes"]
    export(path, net, request, open_axes=(0,), outputs=outputs, **options)


def plain(make, shapes, path, **options):
    net = make().eval()
    if len(shapes[0]) == 4:
        enliven(net, shapes[0][2])
    export(path, net, *images(*shapes), **options)


def in_float16(path):
    net = torchvision_net("resnet18").half()
    export(path, net, {"images": picture((2, 3, 64, 64)).half()}, open_axes=(0,))


def from_bytes(path):
    image = picture((2, 3, 224, 224), 0, 255).permute(0, 2, 3, 1).byte().contiguous()
    net = own.FromBytes(timm_net("resnet18.a1_in1k", pretrained=True))
    export(path, net, {"image": image}, open_axes=(0,))


DYNAMO = {"dynamo": True, "opset": 20}
TWO_SIZES = [(2, 3, 96, 128), (1, 3, 75, 102)]
trained_timm = partial(timm_net, pretrained=True)

# A name with "ranked" marks a model that picks its best rows, whose order rounding may change.
ZOO = {
    "yolov5nu": partial(ultralytics, "yolov5n", opset=12),
    "yolov8n": partial(ultralytics, "yolov8n"),
    "yolov8n_dynamic": partial(ultralytics, "yolov8n", dynamic=True, simplify=False),
    "yolo11n_dynamic": partial(ultralytics, "yolo11n", dynamic=True),
    "yolo11n_seg": partial(ultralytics, "yolo11n-seg"),
    "yolo11n_pose": partial(ultralytics, "yolo11n-pose"),
    "yolov10n_ranked": partial(ultralytics, "yolov10n", nms=False),
    "yolo26n_ranked": partial(ultralytics, "yolo26n", nms=False, dynamic=True),
    "yolox_nano": yolox,
    "yolox_nano_decoded": partial(yolox, decoded=True),
    "detr": partial(detr, open_axes=(0, 2, 3)),
    "detr_dynamo": partial(detr, **DYNAMO),
    "rt_detr_deployed_ranked": partial(rt_detr, deployed=True, opset=16),
    "rt_detr_dynamo_ranked": partial(rt_detr, **DYNAMO),
    "resnet50": partial(classifier, trained_timm, "resnet50.a1_in1k", open_axes=(0, 2, 3)),
    "resnet18_opset7": partial(classifier, trained_timm, "resnet18.a1_in1k", opset=7),
    "resnet18_float16": in_float16,
    "resnet18_uint8": from_bytes,
    "mobilenetv3_opset9": partial(classifier, torchvision_net, "mobilenet_v3_small", opset=9),
    "mobilenetv3_dynamo": partial(classifier, torchvision_net, "mobilenet_v3_large", **DYNAMO),
    "efficientnet_b0": partial(classifier, timm_net, "tf_efficientnet_b0", open_axes=(0, 2, 3)),
    "efficientnet_b0_dynamo": partial(classifier, torchvision_net, "efficientnet_b0", **DYNAMO),
    "vit_b16": vit,
    "vit_tiny_opset23": partial(
        classifier, timm_net, "vit_tiny_patch16_224", dynamo=True, opset=23
    ),
    "swin_t": partial(classifier, timm_net, "swin_tiny_patch4_window7_224"),
    "convnext_dynamo": partial(classifier, timm_net, "convnextv2_atto", **DYNAMO),
    "dinov2_small": dinov2,
    "dinov2_small_dynamo": partial(dinov2, **DYNAMO),
    "arcface": partial(plain, own.ArcFace, [(2, 3, 112, 112)], opset=11, open_axes=(0,)),
    "scrfd": partial(
        plain, own.Scrfd, [(1, 3, 160, 160), (1, 3, 96, 224)], opset=11, open_axes=(2, 3)
    ),
    "unet": partial(plain, own.UNet, TWO_SIZES, opset=11, open_axes=(0, 2, 3)),
    "unet_dynamo": partial(plain, own.UNet, TWO_SIZES[:1], open_axes=(0,), **DYNAMO),
    "unet_3d": partial(plain, partial(own.UNet, 3, (8, 16, 32)), [(1, 3, 16, 24, 20)]),
    "crnn": partial(plain, own.Crnn, [(1, 3, 32, 100), (2, 3, 32, 64)], open_axes=(0, 3)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(ZOO)}")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    failed = []
    for name in args.names or ZOO:
        torch.manual_seed(0)
        try:
            with torch.no_grad():
                ZOO[name](args.folder / f"{name}.onnx")
            print(name, flush=True)
        except Exception as error:
            failed.append(name)
            print(f"{name} failed: {error!r:.600}", flush=True)
    sys.exit(f"Not exported: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
