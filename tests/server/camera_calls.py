"""What the tests of cameras and of events share."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from media import http_server
from serving import Answer, Server, eventually

ANY_SCHEME = "--camera-schemes=rtsp,rtsps,http,https"


def path_of(name: str) -> str:
    return "/api/cameras/" + quote(name, safe="")


def add(server: Server, name: object, url: object, **settings: object) -> Answer:
    return server.post("/api/cameras", {"name": name, "url": url, **settings})


def remove(server: Server, name: str) -> Answer:
    return server.call("DELETE", path_of(name))


def names(server: Server) -> list[str]:
    return [each["name"] for each in server.get("/api/cameras").json()["cameras"]]


def once(server: Server, name: str, **wanted: object) -> Any:
    """The camera, once it has these members. True stands for any true value."""

    def look():
        found = server.get(path_of(name)).json()
        has = (
            found[key] if value is True else found[key] == value for key, value in wanted.items()
        )
        return all(has) and found

    return eventually(look)


@contextmanager
def absent_camera() -> Iterator[str]:
    """A HOST:PORT that refuses connections. It stays bound, so that nobody else can get it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


@contextmanager
def mute_camera() -> Iterator[str]:
    """A HOST:PORT that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield f"127.0.0.1:{holder.getsockname()[1]}"


@contextmanager
def website(answers: dict[str, bytes]) -> Iterator[str]:
    """The URL of a server that answers each path with these bytes."""

    def respond(request):
        request.wfile.write(answers.get(request.path, b"HTTP/1.0 404 Not Found\r\n\r\n"))

    with http_server(respond) as address:
        yield f"http://{address}"
