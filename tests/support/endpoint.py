"""A scripted OpenAI-compatible server on loopback."""

import inspect

from aiohttp import web

from benchmarks.endpoint import completion, ranked


class Endpoint:
    def __init__(self):
        self.in_flight = 0
        self.reset()

    def reset(self):
        """Forget the calls so far. One that is still in flight stays counted, since it will end."""
        #: Responses, or functions of the request's body, used up in order. Then `default` answers.
        self.script = []
        self.default = lambda body: completion(ranked(body))
        self.bodies, self.headers = [], []
        self.most_in_flight = 0

    async def handle(self, request):
        self.request = request
        body = await request.json()
        self.bodies.append(body)
        self.headers.append(request.headers)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            step = self.script.pop(0) if self.script else self.default
            response = step if isinstance(step, web.StreamResponse) else step(body)
            return await response if inspect.isawaitable(response) else response
        finally:
            self.in_flight -= 1


def error(status, message="", headers=None, **fields):
    return web.json_response(
        {"error": {"message": message, **fields}}, status=status, headers=headers
    )


def passage_of(body):
    """The passage of a request to rewrite, read as a model would."""
    return body["messages"][-1]["content"].removeprefix("<passage>").removesuffix("</passage>")


def rewriting(change):
    """A step of the script that answers with the changed passage."""
    return lambda body: completion(change(passage_of(body)))
