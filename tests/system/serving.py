"""What the checks of the server share. Every socket here is on loopback, and belongs to the check."""

import http.client
import json
import os
import select
import socket
import ssl
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Iterable, Sequence
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(ROOT / "build/native/rooftile")
PROFILES = "/api/v1/profiles"
CARD = (ROOT / "data/devices/h100-sxm.json").read_text()
TIMEOUT_S = 60

# The machine's own proxies, token and certificates must not reach the program.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.lower().endswith("_proxy") and not name.startswith(("ROOFTILE_TOKEN", "SSL_CERT_"))
}


def card(name: str, aliases: int = 0) -> bytes:
    profile = json.loads(CARD)
    profile["device"] |= {"name": name, "aliases": ["x" * 200] * aliases}
    return json.dumps(profile).encode()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout is not None
        self.process = process
        self.port = int(process.stdout.readline().rsplit(":", 1)[1].strip("/\n"))
        self.url = f"http://127.0.0.1:{self.port}/"
        process.stdout.close()

    def ask(self, path: str, body: bytes | Iterable[bytes] | None = None) -> tuple[int, Any]:
        """The status and the JSON. With a body it is a POST."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)
        try:
            connection.request(
                "GET" if body is None else "POST", path, body, {"Content-Type": "application/json"}
            )
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def download(self, path: str) -> bytes:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)) as connection:
            connection.request("GET", path)
            return connection.getresponse().read()

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(TIMEOUT_S)


class Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def relay(one: socket.socket, other: socket.socket) -> None:
    while ready := select.select([one, other], [], [], TIMEOUT_S)[0]:
        data = ready[0].recv(65536)
        if not data:
            return
        (other if ready[0] is one else one).sendall(data)


class Check(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="rooftile-check-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = {**ENVIRONMENT, "XDG_DATA_HOME": str(self.folder / "home")}
        (self.folder / "site").mkdir()
        (self.folder / "site/index.html").write_text("The page.")
        (self.folder / "card.json").write_text(CARD)

    def start(self, command: Sequence[str], **variables: str) -> "subprocess.Popen[str]":
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment | variables,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def serve(self, options: str = "--data data", under: Sequence[str] = (), **variables: str) -> Server:
        return Server(
            self.start([*under, PROGRAM, "serve", "--port=0", "--site=site", *options.split()], **variables)
        )

    def rooftile(
        self, arguments: str, status: int = 0, says: str = "", stdin: str = "", **variables: str
    ) -> str:
        """Standard output, once the exit status and standard error have been checked."""
        done = subprocess.run(
            [PROGRAM, *arguments.split()],
            cwd=self.folder,
            env=self.environment | variables,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(says, done.stderr)
        self.said = done.stderr
        return done.stdout.strip()

    def stored(self, data: str = "data") -> set[str]:
        rows = json.loads(self.rooftile(f"store list --json --data {data}"))["profiles"]
        return {row["id"] for row in rows if row["intact"]}

    def assert_ranks_alike(self, link: str, **variables: str) -> None:
        def configs(device: str) -> object:
            ranking = self.rooftile(
                f"rank 512x512x512 --pin block_k=64 --json --device {device}", 0, "", "", **variables
            )
            return json.loads(ranking)["configs"]

        self.assertEqual(configs(link), configs("card.json"))

    def stand_in(self, handler: Any, tls: ssl.SSLContext | None = None) -> str:  # noqa: ANN401
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

    def proxy(self, port: int) -> tuple[str, list[str]]:
        """A proxy that leads to one port on loopback, whatever is asked for; and what it was asked."""
        seen: list[str] = []

        class Proxy(Quiet):
            def forward(self) -> None:
                seen.append(f"{self.requestline}\n{self.headers}")
                if "Proxy-Authorization" not in self.headers:
                    self.send_error(407)
                    return
                with socket.create_connection(("127.0.0.1", port)) as onward:
                    if self.command == "CONNECT":
                        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                    else:
                        head = f"{self.command} {urlsplit(self.path).path} HTTP/1.1\n{self.headers}"
                        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                        onward.sendall(head.replace("\n", "\r\n").encode() + body)
                    relay(self.connection, onward)

            do_CONNECT = do_GET = do_POST = forward

        return self.stand_in(Proxy), seen
