"""A server in this process, with tokens that a test makes and revokes, and an endpoint that it holds."""

import asyncio
import secrets
from contextlib import ExitStack, contextmanager

import tomlkit

from benchmarks.endpoint import completion, listening, ranked
from das import Client
from das_judge.spec import JudgeSpec
from das_local._loop import entered
from das_serving.auth.access import Action, Token, token_hash
from das_serving.auth.token_files import add_token
from tests.support import speeches
from tests.support.endpoint import Endpoint

DOCUMENTS = speeches.documents()[:21]
IDS = [document.id for document in DOCUMENTS]
IN_FLIGHT = 2


class Site:
    def __init__(self, file, stack):
        self.file = file
        self.endpoint = Endpoint()
        self.address = ""
        self._stack = stack
        self.reset()

    def reset(self):
        self.endpoint.reset()
        self.endpoint.default = self._answer
        self.is_held = False

    def token(self, name, actions=("search",), **limits):
        secret = secrets.token_urlsafe()
        actions = list(map(Action, actions))
        made = Token(name=name, corpora=["*"], actions=actions, sha256=token_hash(secret), **limits)
        add_token(self.file, made)
        return secret

    def client(self, name, actions=("search",), **limits):
        return self.connect(self.token(name, actions, **limits))

    def connect(self, secret):
        return self._stack.enter_context(Client(self.address, token=secret, timeout=60))

    def revoke(self, name):
        document = tomlkit.parse(self.file.read_text())
        del document["tokens"][name]
        self.file.write_text(document.as_string())

    async def _answer(self, body):
        while self.is_held:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return completion(ranked(body))


@contextmanager
def running_site(deployment, **settings):
    """It has the corpus `c`, and `site.admin` may do everything."""
    with ExitStack() as stack:
        site = Site(deployment.home.with_name("tokens.toml"), stack)
        url = stack.enter_context(entered(listening(site.endpoint.handle)))
        site.judges = [JudgeSpec(name="remote", kind="remote", url=url, concurrency=IN_FLIGHT)]
        secret = site.token("admin", list(Action))
        site.address = stack.enter_context(deployment.serving(site.judges, site.file, **settings))
        site.admin = site.connect(secret)
        site.admin.index("c", DOCUMENTS)
        yield site
