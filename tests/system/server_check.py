"""The real server, store and client, as separate processes. check-server runs this."""

import contextlib
import functools
import http.client
import itertools
import json
import random
import shutil
import socket
import subprocess
import threading
import time
import unittest
from http.server import SimpleHTTPRequestHandler

from serving import CARD, PROFILES, PROGRAM, TIMEOUT_S, Check, Quiet, Server, card, free_port

KILLS = 50


class Uploaders:
    """Four clients that upload new profiles until the server goes."""

    def __init__(self, server: Server, prefix: str) -> None:
        self.acknowledged: dict[str, str] = {}  # Names by id.
        self.refused: list[int] = []
        self.begun = threading.Event()
        self.threads = [threading.Thread(target=self.run, args=[server, f"{prefix} {n}"]) for n in range(4)]
        for thread in self.threads:
            thread.start()
        assert self.begun.wait(TIMEOUT_S)

    def run(self, server: Server, prefix: str) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            for name in (f"{prefix} {n}" for n in itertools.count()):
                status, answer = server.ask(PROFILES, card(name))
                if status == 201:
                    self.acknowledged[answer["id"]] = name
                else:
                    self.refused.append(status)
                self.begun.set()

    def finish(self) -> dict[str, str]:
        for thread in self.threads:
            thread.join()
        assert not self.refused, self.refused
        return self.acknowledged


def fill(server: Server, aliases: int = 0) -> tuple[set[str], int]:
    """Uploads until one is refused. Returns the ids that were acknowledged, and the refusal's status."""
    ids: set[str] = set()
    while (reply := server.ask(PROFILES, card(f"Card {len(ids)}", aliases)))[0] == 201:
        ids.add(reply[1]["id"])
    assert ids
    return ids, reply[0]


class Serving(Check):
    def test_a_line_is_logged_for_each_request(self) -> None:
        server = self.serve(ROOFTILE_TOKEN="hush")
        link = self.rooftile(f"upload card.json --to {server.url}", ROOFTILE_TOKEN="hush")
        self.assert_ranks_alike(link)
        self.assertEqual(server.ask("/api/absent%0Aforged")[0], 404)
        self.assertEqual(server.stop(), 0)
        log = (self.folder / "log").read_text()
        self.assertEqual([line.split()[4] for line in log.splitlines()[2:]], ["201", "200", "404"])
        self.assertNotIn("hush", log)

    def test_a_slip_in_an_address_is_forgiven_or_named(self) -> None:
        server = self.serve()
        status, receipt = server.ask(f"/{PROFILES}", card("A"))
        self.assertEqual(status, 201)
        self.assertEqual(server.ask(f"/{PROFILES}/{receipt['id']}")[0], 200)
        self.assertIn(f"go to {PROFILES},", server.ask(f"{PROFILES}/", card("A"))[1]["error"]["message"])
        self.rooftile(f"devices {receipt['url'].removeprefix('http://')}", 2, "lacks its opening http://")
        self.rooftile("devices p/absent.json", 2, "No such file")

    def test_a_large_or_deep_body_is_refused_at_once(self) -> None:
        server = self.serve()
        self.assertEqual(server.ask(PROFILES, b" " * 20_000_000)[0], 413)
        self.assertEqual(server.ask(PROFILES, [b" " * 65536] * 100)[0], 413)  # In chunks, with no length.
        self.assertEqual(server.ask(PROFILES, b"[" * 500_000 + b"]" * 500_000)[0], 400)
        self.assertEqual(server.ask(PROFILES, b"[" + b"{}," * 300_000 + b"{}]")[0], 400)
        self.assertEqual(server.ask(PROFILES, [card("In chunks")])[0], 201)

    def test_on_a_network_uploads_need_a_token_or_consent(self) -> None:
        self.assertEqual(self.serve("--host 0.0.0.0").ask(PROFILES, card("A"))[0], 401)
        self.assertEqual(self.serve("--host 0.0.0.0 --open-uploads").ask(PROFILES, card("A"))[0], 201)
        self.assertEqual(len(self.stored("home/rooftile")), 1)
        named = self.serve("--host 0.0.0.0 --allow-host gpu.example")
        self.assertEqual(named.download("/healthz"), b"ok\n")
        self.assertIn(f"reach it at http://gpu.example:{named.port}/", (self.folder / "log").read_text())

    def test_stalled_clients_hold_up_neither_others_nor_a_stop(self) -> None:
        server = self.serve(under=["prlimit", "--nofile=64"])  # That leaves it 20 places.
        for _ in range(60):
            stalled = socket.create_connection(("127.0.0.1", server.port))
            self.addCleanup(stalled.close)
            stalled.sendall(b"GET / HTTP/1.1\r\nHost: local")
        self.assertEqual(server.ask(PROFILES, card("A"))[0], 201)
        self.assertEqual(server.stop(), 0)

    def test_a_backup_during_uploads_holds_all_that_came_before(self) -> None:
        server = self.serve("--data data --uploads-per-minute 0")
        uploaders = Uploaders(server, "Card")
        before = set(uploaders.acknowledged)
        self.rooftile("store backup copy/ --data data")
        self.assertEqual(server.stop(), 0)
        self.assertEqual(set(uploaders.finish()), self.stored())
        self.assertLessEqual(before, self.stored("copy"))
        self.assertEqual(self.serve("--data copy").ask(f"{PROFILES}/{before.pop()}")[0], 200)
        self.rooftile("store backup data --data copy", 2, "replaces nothing")

    def test_an_export_opens_from_a_static_host(self) -> None:
        link = self.rooftile(f"upload card.json --to {self.serve().url}")
        self.rooftile("store export public --data data --site site")

        class Static(Quiet, SimpleHTTPRequestHandler):
            pass

        site = f"http://{self.stand_in(functools.partial(Static, directory=self.folder))}/public/"
        self.assert_ranks_alike(f"{site}p/{link[-32:]}")
        self.rooftile(f"devices {site}p/{'0' * 32}", 2, "unknown")

    def test_a_busy_port_or_a_bad_store_is_named_and_nothing_changes(self) -> None:
        server = self.serve()
        self.rooftile(f"serve --port {server.port} --data other", 1, "is in use")
        self.assertFalse((self.folder / "other").exists())
        self.assertEqual(server.ask(PROFILES, card("A"))[0], 201)
        server.stop()
        store = self.folder / "data/profiles.sqlite"
        sound = store.read_bytes()
        # Bytes 60 to 63 of an SQLite file hold its user_version.
        for says, content in {"damaged": sound[:5000], "newer": sound[:63] + b"\x02" + sound[64:]}.items():
            store.write_bytes(content)
            for command in (
                "serve --port 0",
                "store list",
                "store remove 0",
                "store backup b",
                "store export e",
            ):
                self.rooftile(f"{command} --data data", 1, says)
            self.assertEqual(store.read_bytes(), content)
        self.rooftile("store list --data other", 1, "Give --data")
        self.rooftile("serve --port 0 --data card.json", 1, "it is a file")

    def test_only_the_store_needs_sqlite(self) -> None:
        self.rooftile("devices", ROOFTILE_SQLITE="absent.so")
        self.rooftile("serve --port 0 --data data", 1, "needs SQLite", ROOFTILE_SQLITE="absent.so")
        self.assertEqual(
            self.serve("", ROOFTILE_SQLITE="absent.so").ask("/api/v1/host")[1]["uploads"], "closed"
        )
        self.assertNotRegex(
            subprocess.check_output(["ldd", PROGRAM], text=True), r"lib(ssl|crypto|sqlite3|z)\."
        )


class Crashes(Check):
    def test_no_kill_loses_an_acknowledged_profile(self) -> None:
        acknowledged: dict[str, str] = {}
        in_commit = 0
        journal = self.folder / "data/profiles.sqlite-journal"
        for kill in range(KILLS):
            server = self.serve("--data data --uploads-per-minute 0")
            uploaders = Uploaders(server, f"Before kill {kill}")
            time.sleep(random.uniform(0, 0.03))
            # Every other kill aims at a commit, which is when the journal exists.
            deadline = time.monotonic() + 1
            while kill % 2 and not journal.exists() and time.monotonic() < deadline:
                pass
            server.process.kill()
            server.process.wait()
            in_commit += journal.exists()
            acknowledged |= uploaders.finish()
        server = self.serve()
        for key, name in acknowledged.items():
            status, profile = server.ask(f"{PROFILES}/{key}")
            self.assertEqual((status, profile.get("device", {}).get("name")), (200, name))
        print(
            f"{KILLS} kills, {in_commit} in mid-commit: all {len(acknowledged)} acknowledged profiles remain."
        )

    def test_a_limit_on_size_is_a_full_disk(self) -> None:
        for data, server in {
            "a": self.serve("--data a", under=["prlimit", "--fsize=300000"]),
            "b": self.serve("--data b --max-store-mb 1"),
        }.items():
            self.assertEqual(fill(server, aliases=400), (self.stored(data), 507))


class Disks(Check):
    def mount(self, options: str) -> None:
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", self.folder / "disk"], check=True)

    def setUp(self) -> None:
        super().setUp()
        (self.folder / "disk").mkdir()
        self.mount("size=256k")
        self.addCleanup(lambda: subprocess.run(["umount", self.folder / "disk"], check=True))

    def test_a_full_disk_loses_nothing_and_recovers(self) -> None:
        server = self.serve("--data disk")
        ids, status = fill(server)
        self.assertEqual(status, 507)
        self.rooftile(f"upload card.json --to {server.url}", 1, "is full")
        self.assertEqual(server.ask(f"{PROFILES}/{min(ids)}")[0], 200)
        self.rooftile("store backup disk/copy --data disk", 1, "disk is full")
        self.assertEqual([file.name for file in (self.folder / "disk").iterdir()], ["profiles.sqlite"])
        self.rooftile("store export disk/public --data disk --site site", 1, "No space left")
        self.assertEqual(self.stored("disk"), ids)
        self.mount("remount,size=1m")
        self.rooftile(f"upload card.json --to {server.url}")

    def test_a_read_only_folder_is_refused_but_can_be_read(self) -> None:
        server = self.serve("--data disk")
        key = server.ask(PROFILES, card("A"))[1]["id"]
        server.stop()
        self.mount("remount,ro")
        for command in (
            "serve --port 0 --data disk",
            "serve --port 0 --data disk/new",
            f"store remove {key} --data disk",
        ):
            self.rooftile(command, 1, "Read-only file system")
        self.rooftile("store backup copy/ --data disk")
        self.assertEqual(self.stored("copy"), {key})


class Client(Check):
    def test_a_failed_upload_prints_a_command_that_works(self) -> None:
        port = free_port()
        self.rooftile(f"upload - --to http://127.0.0.1:{port} --retries 1", 1, "Retry 1 of 1", stdin=CARD)
        command = self.said.splitlines()[-1].strip().removeprefix("rooftile ")
        Server(self.start([PROGRAM, "serve", f"--port={port}"]))
        self.assert_ranks_alike(self.rooftile(command))

    def test_retry_after_is_obeyed(self) -> None:
        times: list[float] = []

        class Busy(Quiet):
            def do_POST(self) -> None:
                self.rfile.read(int(self.headers["Content-Length"]))
                times.append(time.monotonic())
                self.send_response(503 if len(times) == 1 else 201)
                self.send_header("Retry-After", "1")
                self.end_headers()
                self.wfile.write(json.dumps({"id": "1", "url": "/p/1"}).encode())

        address = self.stand_in(Busy)
        self.assertEqual(self.rooftile(f"upload card.json --to http://{address}"), f"http://{address}/p/1")
        self.assertGreaterEqual(times[1] - times[0], 1)

    def test_a_refusal_that_comes_before_the_body_is_read_is_heard(self) -> None:
        (self.folder / "large.json").write_bytes(card("Large", aliases=4000))
        self.rooftile(f"upload large.json --retries 0 --to {self.serve(ROOFTILE_TOKEN='x').url}", 1, "token")

    def test_the_proxy_variables_are_honoured(self) -> None:
        server = self.serve()
        proxy, seen = self.proxy(server.port)
        upload = f"upload card.json --to {server.url}"
        self.rooftile(upload, http_proxy=proxy, NO_PROXY="127.0.0.0/8")
        self.assertEqual(seen, [])
        self.rooftile(upload, 1, "407", http_proxy=proxy)
        self.rooftile(upload, HTTP_PROXY=f"http://me:p%40ss@{proxy}")
        self.assertIn(f"POST {server.url}api/v1/profiles", seen[1])
        self.assertIn("Basic bWU6cEBzcw==", seen[1])

    def test_the_program_alone_serves_links(self) -> None:
        (self.folder / "alone/bin").mkdir(parents=True)
        server = Server(self.start([shutil.copy(PROGRAM, f"{self.folder}/alone/bin"), "serve", "--port=0"]))
        self.assert_ranks_alike(self.rooftile(f"upload card.json --to {server.url}"))
        self.assertIn(b"has no page", server.download("/"))


if __name__ == "__main__":
    unittest.main()
