"""Drives one headless Chromium through its DevTools pipe, which needs no port and no other package."""

import base64
import json
import os
import select
import shutil
import subprocess
from pathlib import Path
from typing import Any

from harness import PATIENCE, Json

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-lcd-text",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


class Browser:
    def __init__(self, program: str, profile: Path) -> None:
        flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads commands from descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *flags]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unread = b""
        self._calls = 0
        self._session: Json = {}
        self._events: list[Json] = []

    def __enter__(self) -> "Browser":
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Log", "Network"):
            self._call(f"{domain}.enable")
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._process.communicate(timeout=PATIENCE)  # It quits when the pipe closes.
        finally:
            self._process.kill()

    def open(self, page: Path | str, width: int = 1100, height: int = 800, dark: bool = False) -> None:
        """A file, or an address on loopback."""
        self._call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self._call("Emulation.setEmulatedMedia", features=[scheme])
        self._events.clear()
        self._call("Page.navigate", url=page.as_uri() if isinstance(page, Path) else page)
        while not self._heard("Page.loadEventFired"):
            self._events.append(self._receive())

    def value(self, expression: str) -> Any:
        """DevTools may run a script even where the page may not."""
        answer = self._call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def drop(self, *files: Path) -> None:
        """As from a file manager."""
        data = {"items": [], "files": [str(file) for file in files], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self._call("Input.dispatchDragEvent", type=step, x=50, y=50, data=data)

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        """With the mouse. From a point to itself, it is a click."""
        for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            held = int(kind != "mouseReleased")
            self._call(
                "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=held, clickCount=1
            )

    def point(self, x: float, y: float) -> None:
        self._call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def press(self, *keys: str) -> None:
        """Characters, or names such as "Enter"."""
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            code = {"Enter": 13, "Escape": 27, "Tab": 9}.get(key, 0)
            self._call(
                "Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=code
            )
            self._call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def type(self, text: str) -> None:
        self._call("Input.insertText", text=text)

    def save_downloads_in(self, folder: Path) -> None:
        self._call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))

    def requests(self) -> list[str]:
        return [event["request"]["url"] for event in self._heard("Network.requestWillBeSent")]

    def complaints(self) -> list[str]:
        return [event["entry"]["text"] for event in self._heard("Log.entryAdded")]

    def picture(self, down_to: str = "html", grey: bool = False) -> bytes:
        """A PNG of the page, from its top to the bottom of the element that the selector names."""
        self._call("Emulation.setEmulatedVisionDeficiency", type="achromatopsia" if grey else "none")
        bottom = self.value(f"document.querySelector({json.dumps(down_to)}).getBoundingClientRect().bottom")
        clip = {"x": 0, "y": 0, "width": self.value("innerWidth"), "height": bottom + 16, "scale": 1}
        return base64.b64decode(
            self._call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"]
        )

    def screenshot(self) -> bytes:
        """A PNG of what the window shows."""
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])

    def pdf(self) -> bytes:
        """On A4, without backgrounds, as browsers print by default."""
        return base64.b64decode(self._call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"])

    def _heard(self, method: str) -> list[Json]:
        return [event["params"] for event in self._events if event.get("method") == method]

    def _call(self, method: str, **parameters: object) -> Json:
        assert self._process.stdin
        self._calls += 1
        call = {"id": self._calls, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(call).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._calls:
            self._events.append(message)
        assert "result" in message, message
        return dict(message["result"])

    def _receive(self) -> Json:
        assert self._process.stdout
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "the browser does not answer"
            more = os.read(self._process.stdout.fileno(), 1 << 20)
            assert more, "the browser has quit"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return dict(json.loads(message))
