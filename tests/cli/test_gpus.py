import csv
import io
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hold_memory import holding
from program import command, framewell, run, strict_json
from stand_in import GIB, MIB, StandIn, gpu_user


def rows(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text), skipinitialspace=True))


def test_table_shows_memory_and_the_largest_process_first(nvml: StandIn) -> None:
    with gpu_user(b"small") as small, gpu_user(b"large") as large:
        nvml.play(f"0.Compute {small} {GIB} -1 {large} {9 * GIB} -1")
        lines = framewell("gpus").succeeded().out.splitlines()
    assert lines[0].startswith("GPU 0  Test GPU  slowed by power cap  cores 37%")
    assert "5.50 GiB free, 10.00 GiB used of 16.00 GiB, 512.0 MiB reserved" in lines[1]
    assert (lines[1].count("█"), lines[1].count("░")) == (20, 10)
    assert lines[3].split()[0::2][:2] == [str(large), "9.00"]
    assert lines[4].endswith("small user.py")
    assert "cores n/a" in lines[6]
    assert "█" not in lines[7]
    assert nvml.log.read_text().split() == ["load", "start", "shutdown"]


def test_json_and_csv_give_no_number_for_what_is_missing(nvml: StandIn) -> None:
    nvml.play("0.Compute 8000000 -1 -1", "0.decoder 255", "0.encoder 100")
    [report] = framewell("gpus", "--json").succeeded().lines
    first, second = report["gpus"]
    assert first["memory"]["used_bytes"] == 10 * GIB
    assert (first["watts"], second["watts"]) == (70.5, None)
    assert (first["slowdowns"], second["slowdowns"]) == (["power_cap"], None)
    assert first["use_percent"] == {"cores": 37, "memory": 5, "decoder": None, "encoder": 100}
    [process] = first["processes"]
    assert (process["id"], process["memory_bytes"], process["command"]) == (8000000, None, None)

    first, second = rows(framewell("gpus", "--csv").succeeded().out)
    assert (first["memory.reserved [MiB]"], first["memory.used [MiB]"]) == ("513", "10240")
    assert (first["power.draw [W]"], second["power.draw [W]"]) == ("70.50", "[N/A]")
    [process] = rows(framewell("gpus", "--csv", "--processes").succeeded().out)
    assert list(process.values())[1:] == ["GPU-aaaa", "8000000", "[N/A]", "[N/A]"]


def test_names_stay_text_and_lose_their_passwords(nvml: StandIn) -> None:
    with gpu_user(b'=a,"b"\x1b[2J\n\xff', b"rtsp://me:secret@cam/1") as pid:
        nvml.play(f"0.Compute {pid} 1 -1")
        outcomes = [
            framewell("gpus", *flags).succeeded()
            for flags in ([], ["--json"], ["--csv", "--processes"])
        ]
    assert not any("\x1b" in each.out or "secret" in each.out for each in outcomes)
    table, json, sheet = outcomes
    assert '=a,"b"\\u001b[2J\\u000a\ufffd user.py rtsp://me' in table.out
    assert json.lines[0]["gpus"][0]["processes"][0]["command"][0] == '=a,"b"\x1b[2J\n\ufffd'
    assert rows(sheet.out)[0]["process_name"] == '\'=a,"b"\\u001b[2J\\u000a\ufffd'


def test_watch_repeats_until_the_reader_goes(nvml: StandIn) -> None:
    arguments = command("gpus", "--watch", "--csv", "--interval=0.01")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(7)]
    assert [row["index"] for row in rows("".join(lines))] == ["0", "1"] * 3
    assert process.returncode == 0


def test_watch_ends_with_its_reader_though_it_has_nothing_to_write(nvml: StandIn) -> None:
    arguments = command("gpus", "--watch", "--csv", "--processes", "--interval=0.01")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"timestamp")
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("visible", "need", "found"),
    [
        (None, "1GiB", "GPU-bbbb"),
        (None, "15 gib", "GPU-bbbb"),
        (None, "15G", "GPU-bbbb"),
        (None, "15361Mi", None),
        (None, "16.1 GB", "GPU-bbbb"),
        (None, "0", "GPU-bbbb"),
        (None, "16.2GB", None),
        ("0", "5GiB", "GPU-aaaa"),
        ("GPU-aa", "6GiB", None),
        ("0,7,1", "6GiB", None),
        ("", "1B", None),
    ],
)
def test_need(
    nvml: StandIn,
    monkeypatch: pytest.MonkeyPatch,
    visible: str | None,
    need: str,
    found: str | None,
) -> None:
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    outcome = framewell("gpus", "--need", need)
    assert outcome.out == (f"{found}\n" if found else "")
    if not found:
        outcome.assert_one_message(1, "no GPU", "free")


def test_need_takes_a_mig_instance_and_does_not_guess_an_order(
    nvml: StandIn, monkeypatch: pytest.MonkeyPatch
) -> None:
    nvml.play("1.name Other", "1.mig 1", "1.places 1", "100.id 3", "100.uuid MIG-cccc")
    nvml.play(f"100.memory {7 * GIB} 0 0")
    assert framewell("gpus", "--need=6GiB").out == "MIG-cccc\n"
    assert "MIG 3" in framewell("gpus").out
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    framewell("gpus", "--need=6GiB").assert_one_message(2, "CUDA_DEVICE_ORDER")


def test_need_can_wait(nvml: StandIn) -> None:
    framewell("gpus", "--need=16GiB", "--watch").assert_one_message(1, "15.50 GiB even when")
    nvml.play(f"0.memory {24 * GIB} 0 {10 * GIB}")
    arguments = command("gpus", "--need=20GiB", "--watch", "--json", "--interval=0.01")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"waiting" in process.stderr.readline()
        nvml.play(f"0.memory {24 * GIB} 0 0")
        assert strict_json(process.stdout.read()) == {"uuid": "GPU-aaaa", "free_bytes": 24 * GIB}


@pytest.mark.parametrize(
    "flags",
    ["--need=6", "--need=6X", "--need=-1GiB", "--need=nanGiB", "--csv --json", "--interval=0"],
)
def test_bad_flags(flags: str) -> None:
    framewell("gpus", *flags.split()).assert_one_message(2, flags[:5])


def test_a_mismatched_driver_is_one_sentence(nvml: StandIn) -> None:
    nvml.play("nvmlInit_v2 18")
    framewell("gpus").assert_one_message(2, "differ in version")


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="this host has a driver")
def test_no_driver_is_one_sentence() -> None:
    framewell("gpus").assert_one_message(2, "no NVIDIA driver")


def test_the_monitor_loads_no_video_or_model_library(nvml: StandIn) -> None:
    loaded = framewell("watch", "--", "sh", "-c", "cat /proc/$PPID/maps").succeeded().out
    assert "libnvidia-ml" in loaded
    assert not any(name in loaded for name in ("libav", "libprotobuf", "libonnx", "libframewell"))


def test_a_cpu_run_never_loads_nvml(nvml: StandIn, detector: Path, photo: Path) -> None:
    run(detector, photo).succeeded()
    assert not nvml.log.exists()


def smi(query: str, ours: dict[str, str]) -> list[dict[str, str]]:
    """Asks for the fields of our own header, which nvidia-smi refuses if one is not its own."""
    fields = ",".join(name.split(" ")[0] for name in ours)
    arguments = ["nvidia-smi", f"--query-{query}={fields}", "--format=csv,nounits"]
    return rows(subprocess.check_output(arguments, text=True))


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_figures_equal_nvidia_smis(device: str) -> None:
    """Needs the GPU to itself, as other programs would move the figures between the readings."""
    amounts = [0, 256, 1024, 2048]
    with holding(*map(str, amounts)) as ids:
        gpus = rows(framewell("gpus", "--csv").succeeded().out)
        their_gpus = smi("gpu", gpus[0])
        processes = rows(framewell("gpus", "--csv", "--processes").succeeded().out)
        their_processes = smi("compute-apps", processes[0])
        print(framewell("gpus").out, gpus, their_gpus, sep="\n")

    assert list(gpus[0]) == list(their_gpus[0])
    steady = ("index", "name", "uuid", "driver", "memory", "enforced", "clocks.current.memory")
    for ours, theirs in zip(gpus, their_gpus, strict=True):
        for field in ours:
            assert ours[field] == theirs[field] or not field.startswith(steady), field
        assert abs(int(ours["temperature.gpu"]) - int(theirs["temperature.gpu"])) <= 2
    assert sorted(list(row.values())[1:] for row in processes) == sorted(
        list(row.values())[1:] for row in their_processes
    )
    held = {int(row["pid"]): int(row["used_gpu_memory [MiB]"]) for row in processes}
    # The first holds a context alone.
    assert [held[pid] - held[ids[0]] for pid in ids] == amounts


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["cuda"], indirect=True)
@pytest.mark.parametrize(("leak", "trend"), [(0, "plateau"), (16, "growing")])
def test_watch_tells_a_real_leak(device: str, leak: int, trend: str, tmp_path: Path) -> None:
    holder = sys.modules["hold_memory"].__file__
    # The four seconds begin once it holds its memory, however long it takes to start.
    os.mkfifo(ready := tmp_path / "ready")
    script = f'(read line <"$2"; sleep 4) | "$0" "$1" 512 --leak {leak} >"$2"'
    command = ["sh", "-c", script, sys.executable, holder, str(ready)]
    arguments = ["--json", "--interval=0.05", "--", *command]
    report = framewell("watch", *arguments).succeeded().summary
    print(report)
    assert (report["gpu"]["trend"], report["host"]["trend"]) == (trend, "plateau")
    assert report["gpu"]["peak_bytes"] > 512 * MIB
    assert math.isclose(report["gpu"]["bytes_per_second"], leak * 10 * MIB, rel_tol=0.5)
