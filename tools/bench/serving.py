"""Measures `tolk serve` and the Python package against the command line. All requests go to loopback.

speed  Sentences a second: the command line, Python, and the server with 64 clients of one sentence each.
       Then the time of a lone sentence, in the library and through the server.
soak   Sends 100,000 mixed requests to a tiny model, checks every answer, and watches the server's memory.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "tests/samples/models"
CLIENTS = 64


@dataclass
class Server:
    port: int
    pid: int

    def megabytes(self) -> float:
        return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024

    def open_files(self) -> list[str]:
        return sorted(str(link.readlink()) for link in Path(f"/proc/{self.pid}/fd").iterdir())


@contextmanager
def serving(program: Path, *arguments: str | Path) -> Iterator[Server]:
    command = [program, "serve", *arguments, "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout is not None
            port = process.stdout.readline().rpartition(":")[2]
            yield Server(int(port or sys.exit(f"This does not start: {command}")), process.pid)
        finally:
            process.terminate()
        if process.wait() != 0:
            sys.exit(f"The server ended with status {process.returncode}.")


def post(body: bytes) -> bytes:
    head = f"POST /translate HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return head.encode() + b"\r\nHost: localhost\r\n\r\n" + body


def translation_request(text: str | list[str], **fields: object) -> bytes:
    return post(json.dumps({"q": text, "source": "en", "target": "de", **fields}).encode())


class Client:
    """One connection at a time, which is opened when it is needed."""

    def __init__(self, server: Server) -> None:
        self.port = server.port
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, data: bytes) -> None:
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        self.streams[1].write(data)
        await self.streams[1].drain()

    async def ask(self, data: bytes) -> tuple[int, Any]:
        await self.send(data)
        assert self.streams is not None
        head = await self.streams[0].readuntil(b"\r\n\r\n")
        body = await self.streams[0].readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
        if b"Connection: close" in head:
            self.close()
        return int(head[9:12]), json.loads(body)

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


async def translate_each(server: Server, lines: list[str], clients: int) -> tuple[list[str], list[float]]:
    """Each line's translation and seconds. A client sends its next line when it has its answer."""
    texts, seconds = [""] * len(lines), [0.0] * len(lines)
    waiting = enumerate(lines)

    async def work(client: Client) -> None:
        for place, line in waiting:
            started = time.perf_counter()
            texts[place] = (await client.ask(translation_request(line)))[1]["translatedText"]
            seconds[place] = time.perf_counter() - started
        client.close()

    await asyncio.gather(*(work(Client(server)) for _ in range(clients)))
    return texts, seconds


def speed(args: argparse.Namespace) -> None:
    sys.path.append(str(ROOT / "build/python"))
    import tolk

    lines = args.source.read_text().splitlines()
    options = [f"--threads={args.threads}", f"--precision={args.precision}"]
    translator = tolk.Translator(args.model, threads=args.threads, precision=args.precision)

    def command_line(source: Path) -> tuple[list[str], float]:
        started = time.perf_counter()
        command = [args.tolk, "translate", args.model, "-i", source, *options]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return output.splitlines(), time.perf_counter() - started

    rounds: dict[str, list[float]] = {"command line": [], "Python": [], f"server, {CLIENTS} clients": []}
    differing = 0
    with serving(args.tolk, args.model, *options) as server:
        for _ in range(args.rounds):
            expected, whole = command_line(args.source)
            # The others have loaded their model, so the command line's start is not counted either.
            rounds["command line"].append(whole - command_line(Path("/dev/null"))[1])
            started = time.perf_counter()
            from_python = [one.text for one in translator.translate(lines)]
            between = time.perf_counter()
            served, _ = asyncio.run(translate_each(server, lines, CLIENTS))
            rounds["Python"].append(between - started)
            rounds[f"server, {CLIENTS} clients"].append(time.perf_counter() - between)
            differing += sum(len(set(texts)) > 1 for texts in zip(expected, from_python, served, strict=True))
        for name, seconds in rounds.items():
            share = statistics.median(rounds["command line"]) / statistics.median(seconds)
            print(f"{name}: {len(lines) / statistics.median(seconds):.0f} sentences/s, {share:.0%}")
        print(f"{differing} of {args.rounds * len(lines)} translations differ among the three")

        lone = lines[:200]
        direct = []
        for line in lone:
            started = time.perf_counter()
            translator.translate(line)
            direct.append(time.perf_counter() - started)
        _, through_server = asyncio.run(translate_each(server, lone, 1))
    more = statistics.median(served - own for served, own in zip(through_server, direct, strict=True))
    print(
        f"a lone sentence: {1000 * statistics.median(direct):.2f} ms in Python, {1000 * more:+.2f} ms served"
    )


class Soak:
    """The sample model knows its pairs by heart, and copies a line of digits. That marks each answer."""

    SOUND = {"sentence": 70, "list": 4, "html": 6, "details": 3, "long": 0.02, "slow": 2}
    FAULTY = {"bad JSON": 4, "not HTTP": 3, "oversized": 2, "stalled": 0.2}
    LEAVING = {"half sent": 3, "abandoned": 3, "abandoned long": 0.05}
    KINDS = SOUND | FAULTY | LEAVING  # with their weights

    def __init__(self) -> None:
        english, german = ((SAMPLES / name).read_text().splitlines() for name in ("pairs.en", "pairs.de"))
        self.pairs = list(zip(english, german, strict=True))
        self.random = random.Random(1)
        self.counts: Counter[str] = Counter()

    async def send_faulty(self, client: Client, kind: str, request: bytes) -> None:
        if kind in self.LEAVING:
            await client.send(
                request[: self.random.randrange(1, len(request))] if kind == "half sent" else request
            )
            return client.close()
        data, wanted = {
            "bad JSON": (post(b"{" + self.random.randbytes(40)), 400),
            "not HTTP": (b"\x16" + self.random.randbytes(40) + b"\r\n\r\n", 400),
            "oversized": (post(b"a" * 200_001), 413),
            "stalled": (request[:-1], 408),
        }[kind]
        status, answer = await client.ask(data)
        assert status == wanted and answer["error"], (kind, status, answer)

    async def send_one(self, client: Client, number: int) -> None:
        [kind] = self.random.choices(list(self.KINDS), list(self.KINDS.values()))
        self.counts[kind] += 1
        pair = self.random.choice(self.pairs)
        source: Any
        source, expected = (
            f"<p id={number}>{text}</p>" if kind == "html"
            else [str(number), text] if kind == "list"
            else f"{number}\n" + f"{text}\n" * {"long": 200, "abandoned long": 5000}.get(kind, 1)
            for text in pair
        )  # fmt: skip
        fields: dict[str, Any] = {"html": {"format": "html"}, "details": {"details": 1, "alternatives": 2}}
        request = translation_request(source, **fields.get(kind, {}))
        if kind not in self.SOUND:
            return await self.send_faulty(client, kind, request)
        while kind == "slow" and len(request) > 50:
            await client.send(request[:50])
            request = request[50:]
            await asyncio.sleep(0.005)
        status, answer = await client.ask(request)
        assert status == 200 and answer["translatedText"] == expected, (kind, status, answer, expected)

    async def send(self, server: Server, numbers: Iterator[int]) -> None:
        async def work(client: Client) -> None:
            for number in numbers:
                await asyncio.wait_for(self.send_one(client, number), 60)
            client.close()

        await asyncio.gather(*(work(Client(server)) for _ in range(CLIENTS)))
        await asyncio.sleep(0.2)


def soak(args: argparse.Namespace) -> None:
    requests, tenth, megabytes = Soak(), args.requests // 10, []
    model = SAMPLES / "format-1/transformer"
    with serving(args.tolk, model, "--threads=1", "--max-body=200000", "--idle-seconds=1") as server:
        files = server.open_files()
        for part in range(10):
            asyncio.run(requests.send(server, iter(range(part * tenth, (part + 1) * tenth))))
            megabytes.append(server.megabytes())
            print(f"{(part + 1) * tenth} requests: {megabytes[-1]:.1f} MB", flush=True)
        time.sleep(3)  # A connection may outlast its client for as long as it may be idle, or drain.
        assert server.open_files() == files, f"it began with {files}, and ends with {server.open_files()}"
    print(
        "Every answer was right:",
        ", ".join(f"{count} {kind}" for kind, count in requests.counts.most_common()),
    )
    if min(megabytes[-3:]) > 1.05 * max(megabytes[:3]):
        sys.exit("The server's memory grew.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tolk", type=Path, default=ROOT / "build/tolk")
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("speed")
    part.add_argument("model", type=Path, help="from English to German")
    part.add_argument("source", type=Path, help="English sentences, one a line")
    part.add_argument("--threads", type=int, default=1)
    part.add_argument("--precision", default="int8")
    part.add_argument("--rounds", type=int, default=5)
    part.set_defaults(run=speed)
    part = parts.add_parser("soak")
    part.add_argument("--requests", type=int, default=100_000)
    part.set_defaults(run=soak)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
