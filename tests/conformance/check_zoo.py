"""Checks each NAME.onnx in a folder against ONNX Runtime, on the inputs in each NAME.*.npz."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import runner

TOLERANCES = {"float16": 1e-2, "float32": 1e-3}


def on_gpu(model, inputs, precision, folder):
    command = [runner.PROGRAM, "infer", model, "--device=cuda", "--json", "--max-batch=1"]
    command += [f"--precision={precision}", f"--out={folder / 'out'}"]
    for index, (name, array) in enumerate(inputs.items()):
        np.save(folder / f"{index}.npy", array)
        command.append(f"--input={name}={folder / f'{index}.npy'}")
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return done.stderr.strip()
    print(done.stderr, end="", file=sys.stderr)
    return {each["name"]: np.load(each["file"]) for each in json.loads(done.stdout)["outputs"]}


def on_host(model, inputs, precision, folder, names):
    (folder / "model.onnx").symlink_to(model.absolute())
    for weights in model.parent.glob(f"{model.name}.data"):
        (folder / weights.name).symlink_to(weights.absolute())
    runner.write_inputs(folder, inputs)
    [answer] = runner.run_folders("interpreter", precision, [folder])
    return answer if isinstance(answer, str) else dict(zip(names, answer, strict=True))


def plain_error(actual, expected):
    """The worst relative L2 error of an output. Boxes, in pixels, would drown the scores."""
    parts = [(actual[name], theirs) for name, theirs in expected.items()]
    if "output0" in expected:
        parts += [(actual["output0"][:, 4:], expected["output0"][:, 4:])]
    return np.max([np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in parts])


def ranked_error(actual, expected):
    """Pairs each expected row with the nearest one. Those near the cut may be absent, so the
    worst tenth is left out."""

    def rows(outputs):
        scaled = [np.atleast_3d(outputs[name] / np.abs(x).mean()) for name, x in expected.items()]
        return np.concatenate(scaled, 2)

    errors = []
    for ours, theirs in zip(rows(actual), rows(expected), strict=True):
        nearest = np.linalg.norm(theirs[:, None] - ours, axis=2).min(1)
        errors.append(np.quantile(nearest / np.linalg.norm(theirs, axis=1), 0.9))
    return np.max(errors)


def check(request, precision, host):
    """Returns whether it passed, and prints a line."""
    model = request.with_suffix("").with_suffix(".onnx")
    inputs = dict(np.load(request))
    expected = runner.reference(model, inputs)
    with tempfile.TemporaryDirectory() as folder:
        job = (model, inputs, precision, Path(folder))
        actual = on_host(*job, expected) if host else on_gpu(*job)

    def forms(outputs):
        return {name: (str(x.dtype), x.shape) for name, x in outputs.items()}

    passed = False
    if isinstance(actual, str):
        verdict = actual
    elif forms(actual) != forms(expected):
        verdict = f"gave {forms(actual)}, not {forms(expected)}"
    else:
        image = next(iter(inputs))
        other = runner.reference(model, inputs | {image: inputs[image][..., ::-1, :].copy()})
        wide = [{n: x.astype(float) for n, x in each.items()} for each in (actual, other, expected)]
        measure = ranked_error if "ranked" in model.stem else plain_error
        error, signal = measure(wide[0], wide[2]), measure(wide[1], wide[2])
        halves = any(x.dtype == np.float16 for x in expected.values())
        # A network that barely looks at its input would pass whatever its first layers did.
        passed = error <= min(TOLERANCES["float16" if halves else precision], signal / 5)
        verdict = f"{error:.1e}, where a flipped picture gives {signal:.1e}"
    shape = "x".join(map(str, next(iter(inputs.values())).shape))
    # One write, as other threads print too.
    sys.stdout.write(f"{'ok  ' if passed else 'FAIL'} {model.stem} {shape} {precision} {verdict}\n")
    sys.stdout.flush()
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of NAME.INDEX, as 'yolo*.0'")
    parser.add_argument("--precision", choices=TOLERANCES, action="append")
    parser.add_argument("--host", action="store_true", help="use the slow interpreter, not a GPU")
    parser.add_argument("--jobs", type=int, default=max(1, os.cpu_count() // 2))
    args = parser.parse_intermixed_args()
    requests = sorted({path for each in args.patterns for path in args.folder.glob(f"{each}.npz")})
    jobs = [(path, each, args.host) for each in args.precision or TOLERANCES for path in requests]
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda job: check(*job), jobs))
    print(f"{sum(passed)} of {len(passed)} passed")
    sys.exit(not (passed and all(passed)))


if __name__ == "__main__":
    main()
