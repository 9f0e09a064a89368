"""Debian's Chromium, with no window, which reaches nothing but loopback."""

from selenium import webdriver

DRIVER = "/usr/bin/chromedriver"
FLAGS = [
    "--headless",
    # Its sandbox cannot start as root, or in most containers.
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def chromium() -> webdriver.Chrome:
    """It logs its console as "browser", and its requests as "performance"."""
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Unless it is given a driver, selenium downloads one.
    return webdriver.Chrome(options, webdriver.ChromeService(DRIVER))


def emulate(browser: webdriver.Chrome, width: int, height: int, scheme: str = "light") -> None:
    """Gives the page this size, and the colours "light" or "dark"."""
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    colours = {"name": "prefers-color-scheme", "value": scheme}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [colours]})
