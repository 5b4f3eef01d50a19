"""Serves the study until it is told to stop."""

import signal
import socket
import threading
from collections.abc import Callable

import uvicorn

from das import Tls
from das.transport.credentials import server_credentials
from das_serving.server.listening import cannot_listen, split_address
from das_serving.server.logs import log, log_fault
from das_study.study import Study
from das_study.web import web_app

_TIDY_SECONDS = 5.0


def serve_study(
    study: Study, address: str, tls: Tls | None, on_listening: Callable[[str], None]
) -> None:
    app = web_app(study)
    # What is set up wrongly shows now, and not to a volunteer.
    study.directory.refresh()
    app.state.pages.judge()
    if tls:
        server_credentials(tls, mutual=False)
    listener = listen(address)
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

    threading.Thread(target=_keep_tidy, args=(study, stopped), daemon=True).start()
    # Uvicorn raises the signal again once it has stopped, which would skip the clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    on_listening(f"{address.rpartition(':')[0]}:{listener.getsockname()[1]}")
    try:
        server.run([listener])
    finally:
        stopped.set()
        study.close()
        if study.batch.waiting:
            log.warning("answers dropped, too few for a batch", answers=study.batch.waiting)


def listen(address: str) -> socket.socket:
    host, port = split_address(address)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError:
        raise cannot_listen(address) from None
    # Otherwise each page's body waits 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _keep_tidy(study: Study, stopped: threading.Event) -> None:
    while not stopped.wait(_TIDY_SECONDS):
        try:
            study.tidy()
        except Exception as error:
            # Such as a locked ledger. Later visits must still end on time.
            log_fault(error)
