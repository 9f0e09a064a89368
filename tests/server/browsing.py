"""The page in a browser, as a test sees it, and servers to put beside Framewell's."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from media import http_server
from serving import eventually

# Each element's place within the canvas beneath it, in the frame's pixels.
PLACES = """
const [selector, width, height] = arguments;
return [...document.querySelectorAll(selector)].map((element) => {
  const picture = element.closest(".frame").querySelector("canvas").getBoundingClientRect();
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const x = (at) => ((at - picture.left) * width) / picture.width;
  const y = (at) => ((at - picture.top) * height) / picture.height;
  return [x(left), y(top), x(right), y(bottom)];
});"""


class Page:
    def __init__(self, driver) -> None:
        self.driver = driver
        self.js = driver.execute_script
        self.urls: list[str] = []
        self._streams: dict[str, set[str]] = {}

    def leave(self) -> None:
        """Before its server stops, which the console would report."""
        self.driver.get("about:blank")
        self.read_requests()

    def find(self, selector: str):
        return eventually(lambda: self.driver.find_elements("css selector", selector))[0]

    def each(self, selector: str, expression: str) -> list:
        """The expression's value for each element `e` that is shown."""
        shown = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.js(f"return {shown}.map((e) => {expression})", selector)

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, r"(e.innerText ?? e.textContent).replace(/\s+/g, ' ').trim()")

    def wait_for(self, selector: str, *words: str) -> None:
        def found():
            return any(all(word in text for word in words) for text in self.texts(selector))

        try:
            eventually(found)
        except AssertionError:
            raise AssertionError((words, self.texts(selector), self.complaints())) from None

    def places(self, selector: str, width: int, height: int) -> list[list[float]]:
        return self.js(PLACES, selector, width, height)

    def complaints(self) -> list[str]:
        """What the console got since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def read_requests(self) -> None:
        for entry in self.driver.get_log("performance"):
            message = json.loads(entry["message"])["message"]
            details = message["params"]
            if message["method"] == "Network.requestWillBeSent":
                self.urls.append(details["request"]["url"])
                url = urlsplit(self.urls[-1])
                if url.path.endswith("/api/events"):
                    cameras = parse_qs(url.query).get("camera", ["*"])
                    self._streams[details["requestId"]] = set(cameras)
            elif message["method"] in ("Network.loadingFailed", "Network.loadingFinished"):
                self._streams.pop(details["requestId"], None)

    def streams(self) -> list[set[str]]:
        """The cameras of each stream that is open, or "*" for all."""
        self.read_requests()
        return list(self._streams.values())


@contextmanager
def web_server(answer: Callable[[str], tuple[int, str, bytes]]) -> Iterator[str]:
    """The URL of a server whose `answer` gives a path's status, type and body."""

    def respond(request):
        status, kind, body = answer(request.path)
        request.send_response(status)
        request.send_header("Content-Type", kind)
        request.end_headers()
        request.wfile.write(body)

    with http_server(respond) as address:
        yield f"http://{address}"
