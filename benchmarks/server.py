"""Load `parsuite serve` on loopback: single sentences from many clients, alone and beside large requests.

python benchmarks/server.py MODEL [--requests N]
"""

import argparse
import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice, takewhile
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from timing import best_times

import parsuite

CLIENTS = 16
LARGE_SENTENCES = 12_000


def request_for(text: str) -> bytes:
    body = urlencode({"data": text, "tokenizer": "", "tagger": "", "parser": ""})
    head = "POST /process HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()


async def client(port: int, requests: Iterator[bytes]) -> list[float]:
    """Return the seconds that each took. A library's client would take much of the two cores itself."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    seconds = []
    for request in requests:
        start = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            sys.exit(head.decode())
        await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
        seconds.append(time.perf_counter() - start)
    writer.close()
    return seconds


async def load(name: str, port: int, small: list[bytes], count: int, large: bytes | None = None) -> None:
    requests, start = islice(cycle(small), count), time.perf_counter()
    clients = asyncio.gather(*(client(port, requests) for _ in range(CLIENTS)))
    beside = asyncio.create_task(
        client(port, takewhile(lambda request: request and not clients.done(), cycle([large])))
    )
    median, slow = 1000 * np.percentile(np.concatenate(await clients), [50, 99])
    rate = count / (time.perf_counter() - start)
    print(f"{name}: {rate:,.0f} requests a second, median {median:.0f} ms, 99th percentile {slow:.0f} ms")
    await beside


def megabytes(process: subprocess.Popen) -> int:
    """Pages that its workers share count once."""
    members = [process.pid, *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
    sizes = (re.findall(r"Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[0] for pid in members)
    return sum(map(int, sizes)) >> 10


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("--requests", type=int, default=100_000)
    arguments = options.parse_args()
    texts = [sentence.text for sentence in parsuite.read("ewt:train")]
    small, text = list(map(request_for, texts)), "\n\n".join(texts[:LARGE_SENTENCES])
    large, model = request_for(text), parsuite.load(arguments.model)
    command = [sys.executable, "-m", "parsuite", "serve", arguments.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r"127.0.0.1:(\d+)", line)))
            for count in (arguments.requests // 10, arguments.requests * 9 // 10):
                asyncio.run(load(f"{count:,} sentences", port, small, count))
                print(f"The server now has {megabytes(server)} MB.")
            asyncio.run(load("Beside large requests", port, small, 3_000, large))
            runs = {
                "served": lambda: asyncio.run(client(port, iter([large]))),
                "parsed": lambda: model.parse_text(text).to_conllu(),
            }
            served, parsed = best_times(runs).values()
            print(f"A large request runs at {parsed / served:.0%} of the speed of parsing its text.")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
