import shlex
import signal
import termios
from pathlib import Path

import pytest

from program import command, framewell
from stand_in import GIB, MIB, StandIn, gpu_user

Terminal = pytest.importorskip("terminal", reason="needs pyte and tools/").Terminal


def top(columns: int = 100, rows: int = 30, interval: float = 1000) -> Terminal:
    return Terminal(command("top", f"--interval={interval}"), columns, rows)


def order(text: str) -> list[str]:
    return [word for word in text.split() if word.startswith("80000")]


def test_sorts_and_scrolls(nvml: StandIn) -> None:
    nvml.play(f"0.Compute 8000001 {GIB} -1 8000002 {3 * GIB} -1 8000003 {2 * GIB} -1")
    with top() as terminal:
        for keys, ids in [("", "231"), ("m", "132"), ("p", "123"), ("p", "321")]:
            terminal.press(keys)
            terminal.until(lambda text, ids=ids: order(text) == [f"800000{i}" for i in ids])
    nvml.play("0.Compute " + " ".join(f"{8000001 + i} {100 - i} -1" for i in range(60)))
    with top() as terminal:
        terminal.until(lambda text: "of 60" in text and "8000060" not in text)
        terminal.press("\x1b[6~" * 20 + "\x1b[A")
        terminal.until(lambda text: "-59 of 60" in text and order(text)[-1] == "8000059")


def test_marks_the_process_that_grows(nvml: StandIn) -> None:
    with top(interval=0.02) as terminal:
        leaked = [0]

        def leak_until_warned(text: str) -> bool:
            leaked[0] += 4 * MIB
            nvml.play(f"0.Compute 8000001 {GIB} -1 8000002 {GIB + leaked[0]} -1")
            return "full in" in text and "iB/min" in text

        lines = terminal.until(leak_until_warned).splitlines()
    assert [order(line) for line in lines if line.startswith("▲")] == [["8000002"]]


def test_fits_every_size_as_it_is_resized(nvml: StandIn) -> None:
    with gpu_user(b"\x1b[2J" + "宽".encode() * 80) as pid:
        nvml.play(f"0.Compute {pid} {GIB} -1")
        with top() as terminal:
            text = terminal.until(lambda text: "quit" in text)
            assert "\\u001b[2J宽" in text
            assert "宽…" in text
            # The interval is too long to redraw anything, so each of these answers the resize.
            for columns, rows, shown in [
                (40, 10, ["5.50 GiB free", "15.00 GiB free", "1.00 GiB  \\u001b"]),
                (20, 4, ["0 5.50 GiB free", "1 15.00 GiB free", "1.00 GiB"]),
                (1, 1, ["…"]),
                (300, 90, ["memory used", "512.0 MiB reserved", "宽" * 80, "quit"]),
            ]:
                terminal.screen.reset()
                terminal.resize(columns, rows)
                terminal.until(lambda text, shown=shown: all(part in text for part in shown))
            assert b"\x1b[2J" not in terminal.received


@pytest.mark.parametrize("ending", ["q", "\x03", signal.SIGTERM])
def test_puts_the_terminal_back(nvml: StandIn, ending: str | int) -> None:
    with top() as terminal:
        terminal.until(lambda text: "quit" in text)
        assert not termios.tcgetattr(terminal.far)[3] & termios.ECHO
        if isinstance(ending, str):
            terminal.press(ending)
        else:
            terminal.process.send_signal(ending)
        terminal.until(lambda _: terminal.received.endswith(b"\x1b[?25h\x1b[?1049l"))
        assert terminal.process.wait() == 0
        assert termios.tcgetattr(terminal.far)[3] & termios.ECHO
    assert nvml.log.read_text().split()[-1] == "shutdown"


def test_ctrl_z_gives_the_terminal_back_meanwhile(nvml: StandIn) -> None:
    with top() as terminal:
        terminal.until(lambda text: "quit" in text)
        terminal.press("\x1a")
        status = Path(f"/proc/{terminal.process.pid}/status")
        terminal.until(lambda _: "stopped" in status.read_text())
        assert termios.tcgetattr(terminal.far)[3] & termios.ECHO
        terminal.process.send_signal(signal.SIGCONT)
        terminal.until(lambda _: terminal.received.count(b"\x1b[?1049h") == 2)


@pytest.mark.parametrize("suspended", [False, True])
def test_in_the_background_it_leaves_the_screen_and_can_be_killed(
    nvml: StandIn, suspended: bool
) -> None:
    start = shlex.join(command("top")) + ("; bg" if suspended else " &")
    script = f"{start}\nwait %1; echo stopped $?; p=$(jobs -p); kill %1; "
    script += "while kill -0 $p; do sleep 0.01; done; echo gone"
    with Terminal(["bash", "--norc", "-mc", script], 100, 30) as terminal:
        if suspended:
            terminal.until(lambda text: "quit" in text)
            terminal.press("\x1a")
        terminal.until(lambda _: b"gone" in terminal.received, patience=20)
        assert f"stopped {128 + signal.SIGTTOU}".encode() in terminal.received
        assert terminal.received.count(b"\x1b[?1049h") == suspended


def test_needs_a_terminal(nvml: StandIn) -> None:
    framewell("top").assert_one_message(2, "gpus --watch")
