"""Usage: python tools/picture_page.py MODEL.onnx docs/page.png [OPTION...]

Runs `framewell serve` with the options on the cameras that `./dev demo` left, and takes a picture
of its page once the graphs are full. The page looks best with Debian's fonts-inter.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

from browser import chromium, emulate

ROOT = Path(__file__).resolve().parents[1]
WIDTH = 1280
GRAPH_SECONDS = 122
HEIGHT_TO_GPUS = "return Math.round(document.getElementById('gpus').offsetTop) - 4"
# A palette keeps the file small.
SHRINK = "split[a][b];[a]palettegen=reserve_transparent=0[p];[b][p]paletteuse"


def screenshot(url: str) -> bytes:
    with chromium() as browser:
        emulate(browser, WIDTH, 1000, "dark")
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.get(url)
        time.sleep(GRAPH_SECONDS)
        emulate(browser, WIDTH, browser.execute_script(HEIGHT_TO_GPUS), "dark")
        time.sleep(1)
        return browser.get_screenshot_as_png()


def main() -> None:
    model, picture, *options = sys.argv[1:]
    cameras = ROOT / ".deps/demo/cameras"
    command = [str(ROOT / "build/bin/framewell"), "serve", f"--model={Path(model).resolve()}"]
    command += ["--port=0", "--realtime", "--loop", *options]
    command += sorted(camera.name for camera in cameras.glob("*.mp4"))
    with subprocess.Popen(command, cwd=cameras, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            log = ""
            while not re.search(r"\bReady\b", log):
                log += server.stderr.readline() or sys.exit(log)
            png = screenshot(re.findall(r"Listening on (http://\S+)", log)[0])
        finally:
            server.terminate()
    shrink = ["ffmpeg", "-loglevel", "error", "-y", "-i", "-", "-vf", SHRINK, picture]
    subprocess.run(shrink, input=png, check=True)


if __name__ == "__main__":
    main()
