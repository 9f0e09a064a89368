"""Reads the server's metrics strictly, and has a real Prometheus scrape them."""

import json
import re
import shutil
import subprocess
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from serving import Server, eventually

LABEL = r'(\w+)="((?:[^"\\]|\\["\\n])+)"'
SAMPLE = re.compile(rf"(?P<name>\w+)(?:\{{(?P<labels>{LABEL}(?:,{LABEL})*)\}})? (?P<value>\S+)")


class Scrape:
    """It fails on a family that is split or not described, and on a series that comes twice."""

    def __init__(self, server: Server) -> None:
        answer = server.get("/metrics")
        assert answer.status == 200, answer.body
        assert answer.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        self.text = answer.body.decode()
        self.types: dict[str, str] = {}
        self.series: dict[tuple[str, frozenset], float] = {}
        before, *blocks = self.text.split("# HELP ")
        assert not before
        for block in blocks:
            self._read_family(*block.removesuffix("\n").split("\n"))

    def _read_family(self, help_line: str, type_line: str, *lines: str) -> None:
        family, kind = type_line.removeprefix("# TYPE ").split()
        assert help_line.startswith(f"{family} ")
        assert family not in self.types
        self.types[family] = kind
        endings = ["_bucket", "_sum", "_count"] if kind == "histogram" else [""]
        for line in lines:
            sample = SAMPLE.fullmatch(line)
            assert sample, line
            assert sample["name"].removeprefix(family) in endings
            pairs = re.findall(LABEL, sample["labels"] or "")
            labels = frozenset((name, json.loads(f'"{text}"')) for name, text in pairs)
            assert (sample["name"], labels) not in self.series, line
            self.series[sample["name"], labels] = float(sample["value"])

    def find(self, metric: str, **labels: str) -> list[tuple[dict[str, str], float]]:
        return [
            (dict(its_labels), value)
            for (its_name, its_labels), value in self.series.items()
            if its_name == metric and its_labels >= labels.items()
        ]

    def value(self, metric: str, **labels: str) -> float | None:
        found = self.find(metric, **labels)
        assert len(found) <= 1, found
        return found[0][1] if found else None

    def by(self, label: str, metric: str, **labels: str) -> dict[str, float]:
        return {each.get(label, ""): value for each, value in self.find(metric, **labels)}


def promtool(*arguments: object, text: str = "") -> None:
    if not shutil.which("promtool"):
        pytest.skip("promtool is not installed")
    words = ["promtool", *map(str, arguments)]
    done = subprocess.run(words, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def prometheus(server: Server, folder: Path) -> Iterator[Callable[[str], list[float]]]:
    """Gives the values of a query. Prometheus takes 5 s to find its target."""
    job = {
        "job_name": "framewell",
        "scrape_interval": "1s",
        "authorization": {"credentials": server.token},
        "static_configs": [{"targets": [server.address]}],
    }
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    words = ["prometheus", *flags, "--web.listen-address=127.0.0.1:0"]
    log = folder / "prometheus.log"

    def address() -> str | None:
        assert process.poll() is None, log.read_text()
        found = re.search(r'"Listening on" address=(\S+)', log.read_text())
        return found[1] if found and "ready to receive" in log.read_text() else None

    def query(expression: str) -> list[float]:
        asked = urllib.parse.urlencode({"query": expression})
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{eventually(address)}/api/v1/query?{asked}") as answer:
            return [float(each["value"][1]) for each in json.load(answer)["data"]["result"]]

    with log.open("w") as errors, subprocess.Popen(words, cwd=folder, stderr=errors) as process:
        try:
            yield query
        finally:
            process.kill()
