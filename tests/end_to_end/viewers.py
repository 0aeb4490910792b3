"""Runs `ratchetlog serve`, and uses it through its requests or through its page in a browser."""

import contextlib
import http.client
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from browser import Browser
from harness import PATIENCE, PROGRAMS, Argument, Json, wait_for

MORE_TO_COME = 202


class Server:
    def __init__(self, pid: int, address: str) -> None:
        self.pid = pid
        self.address = address
        self.host = urlsplit(address).netloc
        self.token_query = urlsplit(address).query

    def request(
        self, method: str, target: str, body: str = "", **headers: str
    ) -> tuple[http.client.HTTPResponse, str]:
        with contextlib.closing(http.client.HTTPConnection(self.host, timeout=PATIENCE)) as connection:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            return response, response.read().decode()

    def post(self, path: str, body: str = "", job: str = "job") -> tuple[int, str]:
        response, text = self.request("POST", f"/{path}?{self.token_query}&job={job}", body)
        return response.status, text

    def messages(self, path: str, question: Json) -> Iterator[tuple[str, Any]]:
        """The parts of the answer as they come, each with its kind."""
        status, unread = self.post(path, json.dumps(question))
        while True:
            *lines, unread = unread.split("\n")
            for line in filter(None, lines):
                yield from json.loads(line).items()
            if status != MORE_TO_COME:
                return
            status, more = self.post("more")
            unread += more

    def ask(self, path: str, **question: object) -> Json:
        """The last message of each kind."""
        return dict(self.messages(path, question))

    def jobs(self) -> list[int]:
        """Their process ids."""
        found = []
        for status in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError):
                if f"\nPPid:\t{self.pid}\n" in status.read_text():
                    found.append(int(status.parent.name))
        return found


@contextlib.contextmanager
def serving(*arguments: Argument) -> Iterator[Server]:
    command = [str(part) for part in (PROGRAMS["ratchetlog"], "serve", *arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the viewer did not start"
            yield Server(process.pid, address)
        finally:
            process.terminate()
    assert process.returncode == 0


class ViewerPage:
    """Each action returns when the page has all its answers."""

    def __init__(self, browser: Browser, server: Server) -> None:
        self.browser = browser
        self.server = server

    def open(self, width: int = 1400, height: int = 900, dark: bool = False, **view: str) -> "ViewerPage":
        self.browser.open("about:blank")
        self.browser.open(f"{self.server.address}#{urlencode(view)}", width, height, dark)
        self.settle()
        return self

    def settle(self) -> None:
        is_idle = "document.body.ariaBusy === 'false' && !document.body.matches('.stale')"
        wait_for(lambda: self.browser.value(is_idle), "the page's answers")

    def each(self, selector: str, expression: str) -> list[Any]:
        """The expression's value for each element `e`."""
        return list(
            self.browser.value(
                f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
            )
        )

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "e.textContent")

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def place(self, selector: str, across: float = 0.5) -> tuple[float, float]:
        in_view = "e.scrollIntoView({block: 'nearest'}), e.getBoundingClientRect().toJSON()"
        box = self.browser.value(f"(e => ({in_view}))(document.querySelector({json.dumps(selector)}))")
        return box["x"] + across * box["width"], box["y"] + box["height"] / 2

    def click(self, selector: str) -> None:
        self.drag(self.place(selector), self.place(selector))

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.browser.drag(start, end)
        self.settle()

    def press(self, *keys: str) -> None:
        self.browser.press(*keys)
        self.settle()

    def enter(self, box: str, text: str) -> None:
        self.each(box, "(e.focus(), e.value = '')")
        self.browser.type(text)
        self.press("Enter")

    def seqs(self) -> list[int]:
        return [int(key.split(":")[1]) for key in self.each("#rows li", "e.dataset.key")]
