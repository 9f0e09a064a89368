import csv
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from program import BINARY, Outcome, command, framewell, strict_json
from stand_in import GIB, LOAD_DRIVER, MIB, StandIn

# Takes a step for each sample in the CSV, so that a busy host changes nothing.
STEPPER = (
    LOAD_DRIVER
    + """
held = []
for step in range(40):
    held.append(b"x" * int(sys.argv[2]))
    with open("scene", "a") as scene:
        scene.write(eval(sys.argv[1]) + "\\n")
    size = os.path.getsize("m.csv")
    while os.path.getsize("m.csv") == size:
        time.sleep(0.001)
"""
)


def watch(*arguments: object, **options: object) -> Outcome:
    return framewell("watch", "--json", "--interval=0.01", *arguments, **options)


def watch_grandchild(scene: str, host_bytes: int) -> Outcome:
    child = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", STEPPER, scene, host_bytes]
    return watch("--csv=m.csv", "--", *child).succeeded()


@pytest.mark.parametrize("leaks", [True, False])
def test_tells_a_leak_from_a_plateau_in_a_grandchild(nvml: StandIn, leaks: bool) -> None:
    steps = "step" if leaks else "min(step, 5)"
    scene = f'f"0.Compute {{os.getpid()}} {{{GIB} + {steps} * {64 * MIB}}} -1"'
    report = watch_grandchild(scene, 2 * MIB if leaks else 0).summary
    assert report["gpu"]["trend"] == report["host"]["trend"] == ("growing" if leaks else "plateau")
    peak = GIB + (39 if leaks else 5) * 64 * MIB
    assert peak - 64 * MIB * leaks <= report["gpu"]["peak_bytes"] <= peak
    assert (report["host"]["peak_bytes"] > 76 * MIB) == leaks
    samples = list(csv.DictReader(Path("m.csv").read_text().splitlines()))
    assert max(int(row["gpu_bytes"] or 0) for row in samples) == report["gpu"]["peak_bytes"]
    assert max(int(row["processes"]) for row in samples) == 2


def test_says_when_it_can_only_watch_whole_gpus(nvml: StandIn) -> None:
    scene = f'f"0.Compute {{os.getpid()}} -1 -1\\n1.memory {16 * GIB} 0 {2 * GIB}"'
    report = watch_grandchild(scene, 0).summary
    assert report["gpu_includes_others"]
    assert report["gpu"]["peak_bytes"] == 2 * GIB


def test_other_programs_do_not_count(nvml: StandIn) -> None:
    report = watch_grandchild(f'"0.Compute 8000000 {GIB} -1"', 0).summary
    assert report["gpu"]["peak_bytes"] == 0


@pytest.mark.parametrize(
    ("script", "status", "told"),
    [
        ("exit 137", 137, "137 after"),
        ("kill -KILL $$", 137, "137 (signal 9, Killed)"),
        ("kill -PIPE $$", 141, "141 (signal 13"),
        ("kill -INT $$", -signal.SIGINT, "130 (signal 2"),
    ],
)
def test_passes_on_the_status(nvml: StandIn, script: str, status: int, told: str) -> None:
    outcome = framewell("watch", "--", "sh", "-c", script)
    assert outcome.status == status
    assert f"sh ended with status {told}" in outcome.err
    assert nvml.log.read_text().split()[-1] == "shutdown"


def test_options_after_the_command_are_its_own(nvml: StandIn) -> None:
    Path("data.csv").write_text("labels")
    words = ["top", "--csv", "data.csv", "--", "--help"]
    assert watch("echo", *words).succeeded().out.split() == words
    assert Path("data.csv").read_text() == "labels"


def test_runs_a_script_that_names_no_interpreter(nvml: StandIn) -> None:
    Path("script").write_text('echo "$1"')
    Path("script").chmod(0o755)
    assert watch("--", "./script", "a  b").succeeded().out == "a  b\n"


def test_names_the_processes_that_the_command_left_and_no_others(nvml: StandIn) -> None:
    linger = "sleep 100 >/dev/null 2>&1 & echo $!"
    script = f'{linger}; exec "$0" watch --json -- sh -c "$1"'
    done = subprocess.run(["sh", "-c", script, BINARY, linger], capture_output=True, check=True)
    inherited, left = map(int, done.stdout.split())
    os.kill(inherited, signal.SIGKILL)
    os.kill(left, signal.SIGKILL)
    assert strict_json(done.stderr)["still_running"] == [left]


def test_a_command_that_ends_at_once_is_not_said_to_need_no_memory(nvml: StandIn) -> None:
    for _ in range(10):
        host = watch("--", "true").summary["host"]
        assert host is None or host["peak_bytes"] > 0


def test_leaves_arguments_and_streams_alone(nvml: StandIn) -> None:
    words = ["--json", "", "[a,b]", "--", "a b", "--out=", "-h", "run", "++", "%%"]
    outcome = watch("--", "sh", "-c", 'cat; printf "%s|" "$@"', "sh", *words, input=b"in ")
    assert outcome.succeeded().out == "in " + "".join(f"{word}|" for word in words)


def test_passes_on_a_signal_and_still_reports(nvml: StandIn) -> None:
    arguments = command("watch", "--json", "--", "sh", "-c", "echo; exec sleep 100")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert strict_json(process.stderr.read())["status"] == process.wait() == 143


def test_watches_the_host_where_the_driver_fails(nvml: StandIn) -> None:
    nvml.play("nvmlInit_v2 9")
    outcome = watch("--plot=m.svg", "--", "sleep", "0.3").succeeded()
    assert "host memory alone" in outcome.err
    assert outcome.summary["gpu"] is None
    assert outcome.summary["host"]["peak_bytes"] > 0


def test_the_plot_keeps_the_command_as_text(nvml: StandIn) -> None:
    watch("--plot=m.svg", "--", "sh", "-c", "sleep 0.3", "<a>&\x01\uffff").succeeded()
    plot = ElementTree.parse("m.svg")
    assert plot.find("{*}text").text == "sh -c sleep 0.3 <a>&\\u0001\ufffd"
    assert len(plot.findall("{*}polygon")) == 2


def test_what_cannot_start_or_be_written(nvml: StandIn) -> None:
    watch("--", "no-such-program").assert_one_message(127, "no-such-program")
    watch("--", "./scene").assert_one_message(126, "./scene")
    watch().assert_one_message(2, "COMMAND")
    watch("--csv=no/m.csv", "--", "touch", "ran").assert_one_message(2, "no/m.csv")
    assert not Path("ran").exists()
    assert watch("--csv=/dev/full", "--", "touch", "ran").status == 1
    assert Path("ran").exists()
