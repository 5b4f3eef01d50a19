import asyncio
import json
import logging
import os
import ssl
import time
from contextlib import AsyncExitStack

import pytest
import trustme
from aiohttp import web

from benchmarks.endpoint import completion, listening, ranked
from das.errors import InvalidInput, JudgeFailed, SetupError, Unavailable
from das_judge.remote.judge import RemoteJudge
from das_judge.remote.network import proxy_for
from das_judge.remote.profiles import recognise
from das_judge.spec import JudgeSpec
from das_serving.wire.messages import RankRequest
from tests.support import speeches
from tests.support.commands import free_port
from tests.support.endpoint import Endpoint, error

KEY = "sk-very-secret-key"
GROUP = RankRequest("j", "The target.", ["One.", "Two.", "Three."])
LONG = RankRequest("j", "The target.", [d.text for d in speeches.documents()[:10]])
GOOD = '{"ranking": ["C", "B"]}'


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def endpoint():
    return Endpoint()


@pytest.fixture
async def judge(endpoint, monkeypatch):
    monkeypatch.setenv("DAS_JUDGE_API_KEY", KEY + "\n")
    async with listening(endpoint.handle) as url, AsyncExitStack() as stack:

        def make(**settings):
            made = RemoteJudge(
                JudgeSpec(**{"name": "j", "kind": "remote", "url": url, "model": "m"} | settings)
            )
            stack.push_async_callback(made.close)
            return made

        yield make


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help to identify anyone.",
        "",
        None,
        "A is the likeliest, then B.",
        '{"ranking": ["A", "B',
        '{"ranking": ["A", "A"]}',
        '{"ranking": ["A", "D"]}',
        '{"ranking": ["A"]}',
        '{"ranking": [0, ["B"]]}',
        '{"ranking": "AB"}',
        '{"ranking": ["A", "B"]} Or rather: {"ranking": ["B", "A"]}',
        '{"ranking": ["A", "B"], "ranking": ["B", "A"]}',
        '{"ranking": ["A", "B"]} Or rather: {"ranking": ["B",',
        '<think>{"ranking": ["A", "B"]}',
        '<think>{"ranking": ["A", "B"]}</think>',
    ],
)
async def test_a_bad_reply_is_retried_and_then_a_counted_failure(judge, endpoint, reply):
    endpoint.default = lambda _: completion(reply)
    verdict = await judge().rank(GROUP)
    assert (list(verdict.order), len(endpoint.bodies), verdict.input_tokens) == ([], 3, 300)
    assert verdict.failure.startswith("the reply")
    endpoint.script = [completion(reply), completion(GOOD)]
    assert (await judge().rank(GROUP)).order == [2, 1]


@pytest.mark.parametrize(
    "body",
    [
        {"choices": [{"finish_reason": "content_filter"}]},
        {"choices": []},
        {"choices": None},
        {"error": 1},
        "<html>",
    ],
)
async def test_a_200_without_a_message_is_no_verdict(judge, endpoint, body):
    endpoint.default = lambda _: web.json_response(body)
    assert (await judge(profile="gemini").rank(GROUP)).failure == "the reply was empty"


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (401, "Incorrect API key"),
        (403, "No"),
        (400, "API key not valid"),
        (429, "insufficient_quota"),
        (402, ""),
    ],
)
async def test_a_refused_key_stops_at_once_and_is_named_but_not_shown(
    judge, endpoint, caplog, status, message
):
    caplog.set_level(logging.DEBUG)
    endpoint.script = [error(status, f"{message}: {KEY}")]
    with pytest.raises(SetupError, match="DAS_JUDGE_API_KEY") as raised:
        await judge().rank(GROUP)
    assert [headers["authorization"] for headers in endpoint.headers] == [f"Bearer {KEY}"]
    assert KEY not in str(raised.value) + caplog.text


def gemini_quota(period, limit):
    """A 429 as Gemini sends it: in a list, and with a short delay whatever the quota."""
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    message = f"Quota exceeded for metric: requests, limit: {limit}, model: m. {KEY}"
    details = [{"violations": [violation]}, {"retryDelay": "0s"}]
    return web.json_response([{"error": {"message": message, "details": details}}], status=429)


TOKEN_RATE = f"for m in organization {KEY} on tokens per min (TPM): Limit 30000,"
LASTING_LIMITS = {
    "may use 30,000 tokens a minute, and one call needs 36,278.*--judge-context": [
        lambda: error(429, f"Request too large {TOKEN_RATE} Requested 36278."),
    ],
    "quota of 0": [
        lambda: gemini_quota("Minute", 0),
        lambda: gemini_quota("Day", 0),
        lambda: error(429, details=[{"metadata": {"quota_limit_value": "0"}}]),
    ],
    "daily quota": [lambda: gemini_quota("Day", 20)],
    "no credit left": [
        lambda: error(429, code="credit_balance_exhausted"),
        lambda: error(429, "Your prepayment credits are depleted."),
        lambda: error(400, "Your credit balance is too low."),
    ],
    "spending limit": [
        lambda: error(429, type="insufficient_quota", code="project_spend_limit_exceeded"),
        lambda: error(429, code="organization_usage_limit_exceeded"),
        lambda: error(429, details={"error_code": "enforced_spend_limit_reached"}),
        lambda: error(429, "Your project has exceeded its monthly spending cap."),
        lambda: error(400, "You have reached your specified workspace API usage limits."),
    ],
}


@pytest.mark.parametrize("cause", LASTING_LIMITS)
async def test_a_limit_that_no_retry_gets_past_stops_at_once_with_its_cause(judge, endpoint, cause):
    made = judge()
    for refusal in LASTING_LIMITS[cause]:
        for call in (lambda: made.rank(GROUP), lambda: made.rewrite(["A passage."])):
            endpoint.reset()
            endpoint.script = [refusal()]
            with pytest.raises((SetupError, JudgeFailed), match=cause) as raised:
                await call()
            assert (len(endpoint.bodies), KEY in str(raised.value)) == (1, False)


async def test_a_limit_that_passes_in_a_minute_is_not_taken_for_a_lasting_one(judge, endpoint):
    busy = f"Rate limit reached {TOKEN_RATE} Used 29000, Requested 2000."
    endpoint.script = [error(429, busy, {"Retry-After": "0"}), gemini_quota("Minute", 10)]
    assert (await judge().rank(GROUP)).order
    assert len(endpoint.bodies) == 3


async def test_the_users_openai_account_is_not_sent_to_another_endpoint(
    judge, endpoint, monkeypatch
):
    monkeypatch.delenv("DAS_JUDGE_API_KEY")
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    await judge().rank(GROUP)
    assert KEY not in str(dict(endpoint.headers[0]))


@pytest.mark.parametrize(
    "limited",
    [
        lambda: error(429, headers={"Retry-After": "1"}),
        lambda: error(429, headers={"retry-after-ms": "1000"}),
        lambda: web.json_response([{"error": {"details": [{"retryDelay": "1s"}]}}], status=429),
    ],
)
@pytest.mark.slow
async def test_a_rate_limit_is_waited_out_as_told(judge, endpoint, limited):
    times = []
    endpoint.script = [lambda _: times.append(time.monotonic()) or limited(), completion(GOOD)]
    assert (await judge().rank(GROUP)).order == [2, 1]
    assert time.monotonic() - times[0] >= 1


async def test_retries_are_bounded(judge, endpoint):
    endpoint.default = lambda _: error(503, headers={"Retry-After": "0"})
    assert "HTTP 503" in (await judge().rank(GROUP)).failure
    assert len(endpoint.bodies) == 6
    endpoint.script = [error(429, headers={"Retry-After": "86400"})]
    with pytest.raises(JudgeFailed, match="pause of 86400 s"):
        await judge().rank(GROUP)


async def test_keep_alive_lines_do_not_defeat_the_deadline(judge, endpoint):
    async def dribble(_):
        response = web.StreamResponse()
        await response.prepare(endpoint.request)
        while True:
            await response.write(b"\n")
            await asyncio.sleep(0.02)

    endpoint.default = dribble
    assert (
        "took over 0.5 s"
        in (await judge(profile="deepseek", timeout_seconds=0.5).rank(GROUP)).failure
    )


async def test_an_absent_endpoint_is_named_and_a_redirect_is_not_followed(judge, endpoint):
    with pytest.raises(Unavailable, match="Cannot reach the judge's endpoint"):
        await judge(url=f"http://127.0.0.1:{free_port()}/v1").rank(GROUP)
    endpoint.script = [web.Response(status=307, headers={"Location": "/v1/chat/completions"})]
    with pytest.raises(SetupError, match="HTTP 307"):
        await judge().rank(GROUP)


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY"])
async def test_the_environments_proxy_is_used_unless_the_host_is_exempt(
    judge, endpoint, monkeypatch, variable
):
    proxy = Endpoint()
    async with listening(proxy.handle) as url:
        monkeypatch.setenv(variable, url.removesuffix("/v1").replace("//", "//me:word@"))
        await judge().rank(GROUP)
        assert (len(proxy.bodies), len(endpoint.bodies)) == (1, 0)
        assert proxy.headers[0]["proxy-authorization"] == "Basic bWU6d29yZA=="
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        await judge().rank(GROUP)
        assert (len(proxy.bodies), len(endpoint.bodies)) == (1, 1)


@pytest.mark.parametrize(
    ("no_proxy", "host", "exempt"),
    [
        ("", "gpu.example", False),
        ("other, *", "gpu.example", True),
        ("Example", "gpu.example", True),
        ("ample", "gpu.example", False),
        (".example", "gpu.example", True),
        ("*.gpu.example", "gpu.example", False),
        ("gpu.example:8000", "gpu.example:8000", True),
        ("gpu.example:8000", "gpu.example", False),
        ("http://gpu.example", "gpu.example", False),
        ("192.0.2.0/24", "192.0.2.7", True),
        ("192.0.2.0/30", "192.0.2.7", False),
        ("::1", "[::1]:8000", True),
        ("[", "gpu.example", False),
    ],
)
def test_no_proxy_names_hosts_domains_and_networks(monkeypatch, no_proxy, host, exempt):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert proxy_for(f"https://{host}/v1") == (None if exempt else "http://proxy.example:3128")


async def test_a_private_authority_is_trusted_once_ssl_cert_file_names_it(
    judge, endpoint, monkeypatch, tmp_path
):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    async with listening(endpoint.handle, context) as url:
        with pytest.raises(Unavailable):
            await judge(url=url).prepare()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        trusting = judge(url=url)
        await trusting.prepare()
        assert (await trusting.rank(GROUP)).order


async def test_calls_in_flight_reach_a_concurrency_above_aiohttps_default(judge, endpoint):
    all_arrived = asyncio.Barrier(120)

    async def answer_together(_):
        await all_arrived.wait()
        return completion(GOOD)

    endpoint.default = answer_together
    made = judge(concurrency=120, timeout_seconds=20)
    verdicts = await asyncio.gather(*(made.rank(GROUP) for _ in range(120)))
    assert all(verdict.order for verdict in verdicts)


@pytest.mark.parametrize(
    ("profile", "sent", "not_sent"),
    [
        (
            "openai",
            ['"store": false', "max_completion_tokens", "json_schema"],
            ['"max_tokens', "temperature"],
        ),
        ("vllm", ['"enable_thinking": false', "json_schema", '"seed"'], ["store"]),
        ("llama.cpp", ["json_schema", '"max_tokens'], ["store"]),
        ("ollama", ["json_schema"], ["store"]),
        ("deepseek", ["json_object", "JSON", '"thinking": {"type": "disabled"}'], ["json_schema"]),
        ("gemini", ["json_schema"], ['"seed"', "logprobs", '"store"', "temperature"]),
        ("anthropic", ['"max_tokens'], ["temperature", "response_format"]),
    ],
)
async def test_each_provider_gets_only_what_it_accepts(judge, endpoint, profile, sent, not_sent):
    assert (await judge(profile=profile).rank(GROUP)).order
    request = json.dumps(endpoint.bodies[0])
    assert [part for part in sent + not_sent if part in request] == sent


def test_providers_are_recognised_by_their_address():
    urls = [
        "https://api.openai.com/v1/",
        "http://gpu:11434/v1",
        "https://api.openai.com.example/v1",
    ]
    assert list(map(recognise, urls)) == ["openai", "ollama", "generic"]


async def test_fields_that_an_unknown_endpoint_refuses_are_left_out_from_then_on(judge, endpoint):
    def reasoning_model(body):
        refused = [
            name for name in ("max_tokens", "temperature", "response_format") if name in body
        ]
        return error(400, f"Unsupported: '{refused[0]}'") if refused else completion(GOOD)

    endpoint.default = reasoning_model
    made = judge()
    assert [(await made.rank(GROUP)).order for _ in range(2)] == [[2, 1]] * 2
    assert len(endpoint.bodies) == 5
    assert "max_completion_tokens" in endpoint.bodies[-1]


async def test_a_reply_cut_by_the_token_limit_gets_more_room(judge, endpoint):
    cut = [{"message": {"content": "<think>Hm"}, "finish_reason": "length"}]
    endpoint.script = [completion("", choices=cut), completion(GOOD)]
    assert (await judge().rank(GROUP)).order == [2, 1]
    assert endpoint.bodies[1]["max_tokens"] > 10 * endpoint.bodies[0]["max_tokens"]


@pytest.mark.parametrize("profile", ["llama.cpp", "ollama"])
async def test_a_context_smaller_than_expected_is_found_and_the_cut_reported(
    judge, endpoint, profile
):
    def words(body):
        return sum(len(message["content"].split()) for message in body["messages"])

    def small(body):
        if words(body) > 1024 and profile == "llama.cpp":
            return error(400, type="exceed_context_size_error")
        return completion(ranked(body), usage={"prompt_tokens": min(words(body), 1024)})

    endpoint.default = small
    verdict = await judge(profile=profile).rank(LONG)
    assert (verdict.texts_cut, len(verdict.order)) == (10, 10)
    assert words(endpoint.bodies[0]) > 1024 > words(endpoint.bodies[-1])


@pytest.mark.parametrize(
    ("real", "stated", "kept"),
    [(4096, 0, 4), (4096, 0, 5), (2048, 0, 4), (4096, 0, 24), (3000, 0, 5), (4500, 4500, 4)],
)
async def test_a_prompt_that_ollama_halves_is_noticed_though_its_words_are_few(
    judge, endpoint, real, stated, kept
):
    def tokens(body):
        return sum(len(message["content"]) for message in body["messages"]) * 10 // 33

    def ollama(body):
        read = tokens(body) if tokens(body) < real else real - (real - kept) // 2
        return completion(ranked(body), usage={"prompt_tokens": read})

    endpoint.default = ollama
    texts = [f"{letter}pajarjestelmallistyttamattomyydella " * 200 for letter in "abcd"]
    made = judge(profile="ollama", context_tokens=stated)
    verdict = await made.rank(RankRequest("j", texts[0], texts[1:]))
    assert len(verdict.order) == 3
    assert tokens(endpoint.bodies[0]) > real > tokens(endpoint.bodies[-1])


async def test_a_prompt_that_fits_is_sent_to_ollama_once(judge, endpoint):
    endpoint.default = lambda body: completion(ranked(body), usage={"prompt_tokens": 2900})
    await judge(profile="ollama").rank(LONG)
    assert len(endpoint.bodies) == 1


async def test_a_waiting_call_is_not_sent_between_one_cancellation_and_its_own(judge, endpoint):
    arrived = asyncio.Event()
    endpoint.default = lambda _: arrived.set() or asyncio.Event().wait()
    made = judge(concurrency=1)
    calls = [asyncio.create_task(made.rank(GROUP)) for _ in range(3)]
    await arrived.wait()
    for call in calls:
        call.cancel()
        await asyncio.sleep(0.02)
    await asyncio.wait(calls)
    assert len(endpoint.bodies) == 1


async def test_a_fenced_ranking_between_two_sentences_takes_one_call(judge, endpoint):
    endpoint.default = lambda _: completion(f"My answer:\n```json\n{GOOD}\n```\nBoth are terse.")
    assert (await judge(profile="anthropic").rank(GROUP)).order == [2, 1]
    assert len(endpoint.bodies) == 1


async def test_a_model_that_is_unnamed_or_retired_is_told_as_such(judge, endpoint):
    with pytest.raises(InvalidInput, match=r"names none.*DAS_JUDGE_MODEL"):
        judge(profile="gemini", model="")
    endpoint.script = [error(404, "This model is no longer available.")]
    with pytest.raises(SetupError, match="may have retired"):
        await judge(profile="gemini").rank(GROUP)


async def test_ten_long_chinese_texts_fit_4096_tokens_of_a_tokenizer_that_suits_them_badly(
    judge, endpoint
):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    from tests.support.models import INSTRUCT

    texts = [
        "".join(chr(0x4E00 + (n * 31 + i * i) % 20_000) for i in range(3000)) for n in range(11)
    ]
    verdict = await judge(context_tokens=4096).rank(RankRequest("j", texts[0], texts[1:]))
    (body,) = endpoint.bodies
    tokenizer = Tokenizer.from_file(hf_hub_download(INSTRUCT, "tokenizer.json"))
    assert (
        2500
        < sum(len(tokenizer.encode(m["content"])) for m in body["messages"])
        < 4096 - body["max_tokens"]
    )
    assert verdict.texts_cut == 11


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:8000",
        "ftp://host/v1",
        "http://h:x/v1",
        f"http://u:{KEY}@h/v1",
        f"http://h/v1?key={KEY}",
    ],
)
def test_a_wrong_url_is_refused_without_being_shown(url):
    with pytest.raises(InvalidInput, match=r"URL|--judge-url") as raised:
        JudgeSpec(name="j", kind="remote", url=url)
    assert KEY not in str(raised.value)
