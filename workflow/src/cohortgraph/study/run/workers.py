"""Processes that each run one job after another, since a short job is nearly all imports.

Snakemake still schedules every job. The job's command only hands it over, as a line of JSON, and
gets back a line with its exit status. A worker ends when its connection does, and so with the run.
"""

import atexit
import json
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

MOST_IDLE_SECONDS = 20  # a waiting worker holds memory that Snakemake does not count


class Worker:
    def __init__(self, script: Path, environment: Mapping[str, str]) -> None:
        self.idle_since = 0.0
        self.connection, its_end = socket.socketpair()
        with its_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", str(script)], stdin=its_end.fileno(), env=environment
            )

    def run(self, arguments: list[str], client: socket.socket) -> tuple[int, bool]:
        """The job's exit status, and whether the worker takes another."""
        self.connection.sendall(f"{json.dumps(arguments)}\n".encode())
        if client in wait([client, self.connection]):
            self.process.kill()  # the job was cancelled
        elif answer := self.connection.makefile().readline():
            status, goes_on = json.loads(answer)
            return status, goes_on
        return self.process.wait() or 1, False

    def end(self) -> None:
        self.connection.close()
        self.process.wait()


class Workers(socketserver.ThreadingUnixStreamServer):
    """As many as there are jobs at once. They are reached through a folder of this user's alone."""

    daemon_threads, request_queue_size = True, socket.SOMAXCONN

    def __init__(self, script: Path) -> None:
        self.script, self.idle = script, list[Worker]()
        self._folder = tempfile.TemporaryDirectory(prefix="cohortgraph")
        self.address = str(Path(self._folder.name, "jobs"))
        super().__init__(self.address, _Handover)
        threading.Thread(target=self.serve_forever, daemon=True).start()
        atexit.register(self.end)

    def service_actions(self) -> None:
        self._end_idle(MOST_IDLE_SECONDS)

    def _end_idle(self, seconds: float) -> None:
        for worker in list(self.idle):
            if time.monotonic() >= worker.idle_since + seconds:
                with suppress(ValueError):  # it has just been given a job
                    self.idle.remove(worker)
                    worker.end()

    def end(self) -> None:
        self._end_idle(0)
        self._folder.cleanup()

    def free_worker(self, environment: Mapping[str, str]) -> Worker:
        """The last to be used, since it has imported most."""
        with suppress(IndexError):
            while (worker := self.idle.pop()).process.poll() is not None:
                worker.end()
            return worker
        return Worker(self.script, environment)


class _Handover(socketserver.StreamRequestHandler):
    server: Workers

    def handle(self) -> None:
        arguments, environment = json.loads(self.rfile.readline())
        worker = self.server.free_worker(environment)
        status, goes_on = worker.run(arguments, self.connection)
        if goes_on:
            worker.idle_since = time.monotonic()
            self.server.idle.append(worker)
        else:
            worker.end()
        with suppress(BrokenPipeError):
            self.wfile.write(f"{status}\n".encode())
