"""Serves the study until it is told to stop."""

import signal
import socket
import threading
from collections.abc import Callable

import uvicorn

from das import Tls
from das.transport.credentials import server_credentials
from das_serving.listening import cannot_listen, split_address
from das_serving.logs import log
from das_study.study import Study
from das_study.web import web_app

_EXPIRY_SECONDS = 5.0


def serve_study(
    study: Study, address: str, tls: Tls | None, on_listening: Callable[[str], None]
) -> None:
    app = web_app(study)
    # What is set up wrongly shows now, and not to a volunteer.
    study.directory.refresh()
    app.state.pages.judge()
    if tls:
        server_credentials(tls, mutual=False)
    host, port = split_address(address)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError:
        raise cannot_listen(address) from None
    config = uvicorn.Config(
        app,
        # An access log would hold volunteers' addresses.
        access_log=False,
        log_level="critical",
        server_header=False,
        timeout_graceful_shutdown=10,
        ssl_certfile=tls.cert if tls else None,
        ssl_keyfile=tls.key if tls else None,
    )
    server = uvicorn.Server(config)
    stopped = threading.Event()

    def expire() -> None:
        while not stopped.wait(_EXPIRY_SECONDS):
            study.expire()

    threading.Thread(target=expire, daemon=True).start()
    # Uvicorn raises the signal again once it has stopped, which would skip the clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    on_listening(f"{address.rpartition(':')[0]}:{listener.getsockname()[1]}")
    try:
        server.run([listener])
    finally:
        stopped.set()
        study.expire(everyone=True)
        if study.batch.waiting:
            log.warning("answers dropped, too few for a batch", answers=study.batch.waiting)
