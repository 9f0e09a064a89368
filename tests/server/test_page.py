"""The page, in Chromium, against the real server."""

import json
import re
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

import media
import small_models
from browsing import Page, web_server
from serving import eventually, held_back, serve
from stand_in import GIB, gpu_user

pytest.importorskip("selenium")
if not shutil.which("chromedriver"):
    pytest.skip("Debian's chromium-driver is not installed", allow_module_level=True)

from selenium.webdriver import ActionChains, Keys

from browser import chromium, emulate

MARKUP = '<img src=x onerror=alert(1)>&amp;"'
LIVE = ["--realtime", "--loop"]
CAT, DOG = [16, 16, 48, 48], [80, 8, 112, 56]
DOOR = '.tile[value="door.y4m"]'
# The browser itself logs these answers, which the page expects.
NO_DRIVER = r"api/gpus - Failed to load resource: .* 503"
LOCKED = r"Failed to load resource: .* 401"
# Tests would spend most of their time on the page's pause between readings.
HURRY = """{
  const later = setTimeout;
  window.setTimeout = (call, delay) => later(call, delay === 1000 ? 200 : delay);
}"""


def red_video(path):
    path.write_bytes(media.VIDEO_HEADER + media.video_frame(81, 90, 240) * 10)
    return path


@pytest.fixture(scope="module")
def driver():
    with chromium() as browser:
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": HURRY})
        yield browser


@pytest.fixture
def page(driver):
    """A test fails on any message in the console that it does not expect."""
    emulate(driver, 1280, 900)
    page = Page(driver)
    page.expected = [NO_DRIVER]
    yield page
    page.leave()
    assert [
        line for line in page.complaints() if not re.search("|".join(page.expected), line)
    ] == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two cameras, of which the door is red."""
    folder = tmp_path_factory.mktemp("site")
    small_models.detector(folder / "pets.onnx")
    red_video(folder / "door.y4m")
    media.write_video(folder / "yard.y4m", 10)
    flags = ["--model=pets.onnx", "--track", "--conf=0.4", "--camera-schemes=http", *LIVE]
    with serve(*flags, "door.y4m", "yard.y4m", cwd=folder) as server:
        yield server


def passed_on(server, path):
    if path.startswith("/api/events"):
        return 200, "text/event-stream", b""
    answer = server.get(path)
    return answer.status, answer.headers["Content-Type"], answer.body


def assert_places(page, selector, boxes):
    eventually(lambda: page.texts(selector))
    places = page.places(selector, media.WIDTH, media.HEIGHT)
    assert places == [pytest.approx(box, abs=1) for box in boxes]


def test_tiles_show_pictures_with_boxes_where_they_belong(page, site):
    page.driver.get(site.url)
    assert_places(page, f"{DOOR} polygon", [CAT, DOG])
    assert page.texts(".tile b") == ["door.y4m", "yard.y4m"]
    cat, dog = page.texts(f"{DOOR} .labels span")
    assert re.fullmatch(r"cat #\d+ 90%,dog #\d+ 50%", f"{cat},{dog}")
    labels = page.places(f"{DOOR} .labels span", media.WIDTH, media.HEIGHT)
    corners = [[left, bottom] for left, _, _, bottom in labels]
    assert corners == [pytest.approx(box[:2], abs=1) for box in (CAT, DOG)]
    [pixel] = page.each(f"{DOOR} canvas", "[...e.getContext('2d').getImageData(9, 9, 1, 1).data]")
    assert pixel == pytest.approx([255, 0, 0, 255], abs=30)
    eventually(lambda: re.search(r"streaming [1-9][\d.]* fps .* dropped", page.texts(DOOR)[0]))
    assert page.texts("#readiness") == ["Ready"]
    eventually(lambda: page.texts(".caveat, .stale") == [])

    page.wait_for("#models tbody tr", "pets ready", " ms")
    page.wait_for("#ledgers", "Buffers on the host", "pets")
    page.wait_for("#throughput", "answers a second", "pets", "now", "2 min")
    page.wait_for("#latency", "milliseconds", "pets median", "pets p99")
    eventually(lambda: page.each("#traffic .lines path", "e.getBBox().width > 0") == [True] * 3)
    page.read_requests()
    assert {url.startswith(f"{site.url}/") for url in page.urls} == {True}


def test_the_keyboard_enlarges_a_camera_on_a_phone_in_the_dark(page, site):
    brightness = "Number(getComputedStyle(e).backgroundColor.match(/\\d+/)[0])"
    page.driver.get(site.url)
    assert page.each("html", brightness)[0] > 200
    emulate(page.driver, 340, 700, "dark")
    assert page.each("html", brightness)[0] < 50
    page.wait_for(DOOR, "cat")
    assert page.each("html", "e.scrollWidth - e.clientWidth") == [0]

    page.find("#filter").send_keys(Keys.TAB)
    ActionChains(page.driver).send_keys(Keys.ENTER).perform()
    page.wait_for("#viewer", "door.y4m", "Size 128", "Model pets")
    assert_places(page, "#viewer polygon", [CAT, DOG])
    eventually(lambda: page.streams() == [{"door.y4m"}])
    ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
    eventually(lambda: not page.texts("#viewer"))
    assert page.texts(":focus b") == ["door.y4m"]


def test_a_silent_camera_is_marked_and_raises_an_alarm(page, site):
    page.driver.get(site.url)
    tile = '.tile[value="gate"]'
    with media.camera() as address:
        site.post("/api/cameras", {"name": "gate", "url": f"http://me:secret@{address}/"}).json(201)
        page.wait_for(tile, "cat", "streaming")
    page.wait_for(f"{tile} .stale", "Reconnecting", "s old")
    page.wait_for(tile, "reconnecting", "Last error")
    page.wait_for("#alarms li", "camera gap", "gate")
    assert re.match(r"\d alarms? ", page.driver.title)
    page.find("#only-troubled").click()
    assert "gate" in page.texts(".tile b")
    assert "door.y4m" not in page.texts(".tile b")
    page.find(tile).click()
    page.wait_for("#viewer", address)
    assert "secret" not in page.driver.page_source

    site.call("DELETE", "/api/cameras/gate")
    eventually(lambda: not page.texts(f"#viewer, {tile}"))
    page.wait_for("#events li", "cleared", "gate")


def test_a_camera_whose_frames_all_fail_is_in_trouble(page, detector, video):
    with serve("--model", detector, *LIVE, video) as server:
        page.driver.get(server.url)
        page.wait_for(".tile", "streaming")
        page.find("#only-troubled").click()
        small_models.unary(detector, "Neg", ["N", 4])
        assert server.post("/v2/repository/models/detector/load").status == 200
        page.wait_for(".tile", "failing", "Last error")
        page.wait_for("#summary", "Cameras streaming 0 of 1")
        small_models.detector(detector)
        assert server.post("/v2/repository/models/detector/load").status == 200
        page.wait_for("#summary", "Cameras streaming 1 of 1")
        assert page.texts(".tile") == []
        page.leave()


def test_frames_that_max_fps_thins_out_are_not_shown_as_dropped(page, site):
    """A busy machine has drops of its own, so the page is given written ones."""
    status = site.get("/api/status").json()
    for camera in status["cameras"]:
        camera["drops"] = {"rate_cap": 900, "superseded": 7}

    def forward(path):
        if path == "/api/status":
            return 200, "application/json", json.dumps(status).encode()
        return passed_on(site, path)

    with web_server(forward) as proxy:
        page.driver.get(proxy)
        page.wait_for(DOOR, " 7 dropped")
        page.wait_for("#summary", f"Frames dropped {7 * len(status['cameras'])} ")
        page.find(DOOR).click()
        page.wait_for("#viewer", "Dropped 907", "rate cap 900")
        page.leave()


def test_a_tile_shows_all_of_a_long_name_and_the_cause_of_its_error(page, detector):
    name = "sites/north/car_park/entrance/channels/101.y4m"
    with serve("--model", detector, name) as server:
        emulate(page.driver, 340, 700)
        page.driver.get(server.url)
        page.wait_for(".tile", name, "ended", "Last error: No such file")
        cut_off = "[e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
        assert page.each(".tile b", cut_off) == [[0, 0]]
        page.leave()


def test_stages_and_their_parts_are_drawn_and_markup_stays_text(page):
    small_models.detector(Path("pets.onnx"), names=[MARKUP, "dog"])
    small_models.colour_meter(Path("meter.onnx"), task="classify", names='["red", "lime", "blue"]')
    small_models.text_finder(Path("finder.onnx"))
    small_models.text_reader(Path("reader.onnx"))
    red_video(Path("red.y4m"))
    Path("site.toml").write_text(f"""
        [models]
        '{MARKUP}' = "pets.onnx"
        colour = "meter.onnx"
        lines = {{ path = "finder.onnx", max_batch = 1 }}
        words = {{ path = "reader.onnx", order = "bgr", max_batch = 1 }}
        [sources]
        '{MARKUP}' = {{ location = "red.y4m", realtime = true, loop = true }}
        [stages]
        pets = {{ model = '{MARKUP}', conf = 0.6 }}
        colour = {{ from = "pets" }}
        scene = {{ model = "colour", top_k = 1 }}
        lines = {{ unclip = 0.8 }}
        words = {{ from = "lines" }}
    """)
    with serve("site.toml") as server:
        page.driver.get(server.url)
        assert_places(page, ".tile polygon", [CAT, [13, 27, 49, 43]])
        pet, words = page.texts(".tile .labels span")
        assert words == '"'
        assert pet.startswith(f"{MARKUP} 90% · red ")
        page.wait_for(".tile .captions", "scene: red ")
        page.find(".tile").click()
        for place in ".tile b", "#viewer h2", "#models td", "#throughput li", "#ledgers li":
            page.wait_for(place, MARKUP)
        assert page.each("img", "e.getAttribute('src')") == ["page/icon.svg"]
        page.leave()


def test_only_cameras_that_are_looked_at_are_previewed(page, detector):
    red_video(Path("red.y4m"))
    sources = "\n".join(f'cam{index:03} = "red.y4m"' for index in range(120))
    Path("site.toml").write_text(f"""
        models.pets = "{detector}"
        stages.pets = {{}}
        source_defaults = {{ realtime = true, loop = true, max_fps = 2 }}
        [sources]
        {sources}
    """)

    def watched(name):
        streams = eventually(lambda: [s for s in page.streams() if name in s] and page.streams())
        page.wait_for(f'.tile[value="{name}"]', "cat")
        assert {"*"} not in streams
        return set().union(*streams)

    with serve("site.toml") as server:
        page.driver.get(server.url)
        assert 5 <= len(watched("cam000")) <= 25
        page.js("document.querySelector('.tile:last-child').scrollIntoView({block: 'end'})")
        assert "cam000" not in watched("cam119")
        assert page.js("return document.querySelector('canvas').width") == 0
        page.find("#filter").send_keys("cam007")
        eventually(lambda: page.streams() == [{"cam007"}])

        page.driver.minimize_window()
        eventually(lambda: page.js("return document.hidden") and page.streams() == [])
        page.driver.maximize_window()
        eventually(lambda: page.streams() == [{"cam007"}])
        page.find("#filter").send_keys("x")
        eventually(lambda: page.streams() == [])
        page.leave()


def test_tiles_get_pictures_though_their_names_overfill_a_url(page, detector, video):
    video = video.rename("門" * 80 + ".y4m")
    with serve("--model", detector, *LIVE, *[video] * 10) as server:
        page.driver.get(server.url)
        eventually(lambda: len(page.texts(".tile .frame")) == 10)
        page.read_requests()
        assert max(map(len, page.urls)) < 8000
        page.leave()


def test_with_no_model_it_is_a_gpu_monitor(page, nvml):
    nvml.play("0.celsius 61", "0.milliwatts_limit 300000", f"1.memory {16 * GIB} 0 -1")
    with gpu_user(b"<b>train") as pid, serve() as server:
        nvml.play(f"0.Compute 8000000 -1 -1 {pid} {4 * GIB} -1")
        page.expected = [r"favicon\.ico"]  # Which the browser wants for the JSON.
        page.driver.get(server.url)
        page.wait_for(".gpu tbody tr", str(pid), "<b>train", "4.0 GiB")
        assert page.texts("main h2") == ["GPUs", "Health events"]
        assert page.texts("#no-events") == ["No events since the server started."]
        assert page.texts(".gpu tbody tr:last-child [data-field=memory]") == ["n/a"]
        busy, unknown = page.texts(".gpu .facts")
        assert "Use 37% Memory 10.0 GiB of 16.0 GiB Temperature 61 °C Power 71 W of 300 W" in busy
        assert "Use n/a Memory n/a of 16.0 GiB Temperature n/a Power n/a" in unknown
        share = "e.offsetWidth / e.parentNode.offsetWidth"
        assert page.each(".gpu .shares i", share) == [pytest.approx(0.25, abs=0.01)]

        assert page.texts(".gpu:first-child .graph:first-child .values text")[::4] == ["0", "100"]
        zero, *_, hundred = page.each(".gpu:first-child .graph:first-child line", "e.getBBox().y")
        cores, decoder = page.each(".gpu:first-child .graph:first-child .lines path", "e.getBBox()")
        assert 100 * (cores["y"] - zero) / (hundred - zero) == pytest.approx(37, abs=1)
        assert decoder["x"] == decoder["width"] == 0

        page.find("#gpus .json").click()
        assert json.loads(page.find("pre:not([data-field])").text)["gpus"][0]["celsius"] == 61


def test_it_says_when_there_is_no_driver_or_server_and_recovers(page, nvml, detector, video):
    nvml.play("nvmlInit_v2 9")
    page.expected.append("net::ERR_")
    with serve("--model", detector, *LIVE, video) as server:
        page.driver.get(server.url)
        page.wait_for("#no-gpus", server.get("/api/gpus").json(503)["error"][1:])
        page.wait_for(".tile", "cat")
        page.find(".tile").click()
    page.wait_for("#notice", "The server does not answer")
    page.wait_for(".tile .stale", "Offline")
    assert page.texts("#readiness") == ["Offline"]
    greyed = page.each("main, #viewer .state, #viewer .facts", "getComputedStyle(e).filter")
    assert greyed == ["grayscale(1)"] * 3
    again = serve("--model", detector, *LIVE, video, f"--port={server.port}", wait=False)
    with ExitStack() as stack:
        with held_back(detector):
            stack.enter_context(again)
            page.wait_for("#readiness", "Not ready")
            page.wait_for(".tile", "stopped")
        page.wait_for("#readiness", "Ready")
        page.wait_for("#viewer", "streaming")
        page.find("#viewer button").click()
        eventually(lambda: page.texts(".stale") == [])
        assert page.texts("#notice") == [""]
        page.leave()


def test_the_token_is_asked_for_and_kept_for_the_tab(page, detector, video):
    token = "a-token-of-some-length-0123456789"
    Path("token").write_text(token)
    page.expected.append(LOCKED)
    with serve("--model", detector, "--token-file=token", *LIVE, video, token=token) as server:
        page.driver.get(server.url)
        page.wait_for("#login", "needs its token")
        page.find(":focus").send_keys("wrong", Keys.ENTER)
        page.wait_for("#login", "refused")
        assert page.texts("main") == []
        page.find(":focus").send_keys(token, Keys.ENTER)
        page.wait_for(".tile", "cat")
        page.driver.refresh()
        page.wait_for(".tile", "cat")
        page.find("#models .json").click()
        page.wait_for("#json pre", '"ready": true')
        page.read_requests()
        assert not any(token in url for url in page.urls)
        assert page.js("return [localStorage.length, document.cookie]") == [0, ""]

        page.driver.switch_to.new_window("tab")
        page.driver.get(server.url)
        page.wait_for("#login", "needs its token")
        page.driver.close()
        page.driver.switch_to.window(page.driver.window_handles[0])
        page.leave()


def test_it_works_under_a_proxys_path(page, site):
    with web_server(lambda path: passed_on(site, path.removeprefix("/vision"))) as proxy:
        page.driver.get(f"{proxy}/vision/")
        page.wait_for(DOOR, "streaming")
        eventually(lambda: page.read_requests() or any("api/events" in url for url in page.urls))
        assert {url.startswith(f"{proxy}/vision/") for url in page.urls} == {True}
        page.leave()


def test_a_page_of_another_origin_cannot_drive_the_server(page, site):
    add_camera = """const [server, url, method] = arguments;
        const body = JSON.stringify({ name: "intruder", url });
        const headers = { "Content-Type": "application/json" };
        return Promise.allSettled([
          fetch(`${server}/api/cameras`, { method: "POST", body, mode: "no-cors" }),
          fetch(`${server}/api/cameras`, { method: "POST", body, headers }),
          fetch(`${server}/api/cameras/yard.y4m`, { method }),
          fetch(`${server}/api/status`),
        ]).then((all) => all.map((one) => one.value?.ok ?? false));"""

    def names():
        return {camera["name"] for camera in site.get("/api/cameras").json()["cameras"]}

    framed = f'<iframe src="{site.url}"></iframe>'.encode()
    with media.camera(1) as camera, web_server(lambda _: (200, "text/html", framed)) as other:
        page.driver.get(other)
        assert page.js(add_camera, site.url, f"http://{camera}/", "DELETE") == [False] * 4
        assert names() == {"door.y4m", "yard.y4m"}
        page.driver.switch_to.frame(0)
        assert page.texts("#top") == []
        page.driver.switch_to.default_content()

        page.driver.get(site.url)
        assert page.js(add_camera, site.url, f"http://{camera}/", "GET")[2:] == [True, True]
        assert "intruder" in names()
        site.call("DELETE", "/api/cameras/intruder")
    page.expected = [""]


def test_the_policy_forbids_inline_code_and_other_hosts(site):
    policy = site.get("/").headers["Content-Security-Policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)
    assert {word for rule in policy for word in rule.split()[1:]} == {
        "'none'",
        "'self'",
        "'script'",
    }


def test_weeks_of_readings_take_no_more_room(page, site):
    page.driver.get(site.url)
    points = page.js("""return import("./page/history.js").then(({ History }) => {
        const history = new History();
        for (let time = 0; time < 14 * 86400; time += 5) history.add(1, time);
        const menu = document.querySelector("select.span");
        return [...menu.options].map((option) => {
          option.selected = true;
          menu.dispatchEvent(new Event("change"));
          return history.pointsSince(0).length;
        });
      })""")
    assert points == [240] * 3


def test_gpu_memory_is_shown_by_owner(page, site):
    """Only a GPU gives these figures, so the module is handed a status that has them."""
    status = site.get("/api/status").json()
    accounts = [{"owner": f"cam{n}", "kind": "gpu", "bytes": n << 20} for n in range(1, 9)]
    accounts += [{"owner": "yolo", "kind": kind, "bytes": GIB} for kind in ("gpu", "gpu", "pinned")]
    known = {"gpu": 1, "total_bytes": 3 * GIB, "accounts": accounts, "decoders_bytes": GIB // 2}
    status["own_memory"] = [known | {"context_bytes": None, "unexplained_bytes": -2048}]
    page.driver.get(site.url)
    text = page.js(
        """return import("./page/memory.js").then(({ showMemory }) => {
          showMemory(arguments[0]);
          return document.querySelector("#ledgers .card").textContent.replace(/\\s+/g, " ");
        })""",
        status,
    )
    for part in "cuda:1 3.0 GiB", "yolo 2.0 GiB", "cam8 8.0 MiB", "4 other owners 10.0 MiB":
        assert part in text
    for part in "Decoders 512 MiB", "CUDA context n/a", "Unexplained -2.0 KiB":
        assert part in text


def test_labels_in_a_crowd_do_not_hide_each_other(page, detector, video):
    """Without suppression there are two cats, an eighth of a cat apart."""
    with serve("--model", detector, "--iou=1", "--conf=0.6", *LIVE, video) as server:
        page.driver.get(server.url)
        page.wait_for(".labels", "cat 90%", "cat 80%")
        first, second = page.places(".labels span", media.WIDTH, media.HEIGHT)
        assert first[2] <= second[0] or first[3] <= second[1]
        page.leave()
