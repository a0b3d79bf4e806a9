"""Runs `tolk serve` for the tests that are written in Python."""

import os
import subprocess
import tempfile
from contextlib import contextmanager


@contextmanager
def serving(*arguments):
    """Gives the URL of a server on a free port of loopback, which must end well on SIGTERM."""
    command = [os.environ["TOLK"], "serve", *map(str, arguments), "--port=0", "--threads=1"]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            url = server.stdout.readline().removeprefix("Listening on ").strip()
            log.seek(0)
            assert url.startswith("http://127.0.0.1:"), log.read()
            yield url
        finally:
            server.terminate()
        assert server.wait(60) == 0
