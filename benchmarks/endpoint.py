"""An OpenAI-compatible endpoint on loopback that takes a set time to rank by a hash of the texts.

python -m benchmarks.endpoint SECONDS
"""

import asyncio
import json
import re
import ssl
import sys
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def candidates(body: dict[str, Any]) -> dict[str, str]:
    """The texts of a request by label, read as a model would: by the code that the system gave."""
    system, user = (message["content"] for message in body["messages"])
    (code,) = re.findall(r"carry the code (\w+)", system)
    blocks = (block.partition(f" {code}\n") for block in user.split(f"\nEND {code}\n\n")[1:-1])
    return {head.removeprefix("BEGIN CANDIDATE "): text for head, _, text in blocks}


def ranked(body: dict[str, Any]) -> str:
    texts = candidates(body)
    return json.dumps(
        {"ranking": sorted(texts, key=lambda label: zlib.crc32(texts[label].encode()))}
    )


def completion(content: str | None, **fields: object) -> web.Response:
    choices = [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}]
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return web.json_response({"model": "stand-in", "choices": choices, "usage": usage} | fields)


@asynccontextmanager
async def listening(handler: Handler, tls: ssl.SSLContext | None = None) -> AsyncIterator[str]:
    app = web.Application(client_max_size=1 << 26)
    app.router.add_post("/v1/chat/completions", handler)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()


async def _main(seconds: float) -> None:
    async def answer(request: web.Request) -> web.Response:
        waiting = asyncio.ensure_future(asyncio.sleep(seconds))
        response = completion(ranked(await request.json()))
        await waiting
        return response

    async with listening(answer) as url:
        print(url, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_main(float(sys.argv[1])))
