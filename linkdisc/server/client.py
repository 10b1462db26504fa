"""`Client`: what the server tells the editor unasked."""

import asyncio
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from linkdisc.api.options import log
from linkdisc.errors import LinkdiscError
from linkdisc.report.safety import printable
from linkdisc.server.buffer import Buffer


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server

    def publish(self, buffer: Buffer, diagnostics: list[types.Diagnostic]) -> None:
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri=buffer.uri, diagnostics=diagnostics, version=buffer.version)
        )

    def warn(self, message: str) -> None:
        self._server.window_show_message(
            types.ShowMessageParams(types.MessageType.Warning, f"linkdisc: {printable(message)}")
        )

    def report(self, error: Exception) -> None:
        """Show what went wrong. Of a fault of the program, the traceback goes to standard error."""
        if isinstance(error, LinkdiscError | OSError):
            self.warn(str(error))
        else:
            import traceback

            self.warn(f"internal error: {error!r}")
            for line in "".join(traceback.format_exception(error)).splitlines():
                log.error("%s", line)

    @contextmanager
    def progress(self, message: str) -> Iterator[None]:
        """Show that work is under way. The work does not wait for the editor to make room for that."""
        server, window, token = self._server, self._server.client_capabilities.window, str(uuid.uuid4())
        if not (window and window.work_done_progress):
            yield
            return
        done = asyncio.Event()

        async def show() -> None:
            await server.work_done_progress.create_async(token)
            server.work_done_progress.begin(token, types.WorkDoneProgressBegin("linkdisc", message=printable(message)))
            await done.wait()
            server.work_done_progress.end(token, types.WorkDoneProgressEnd())

        # An editor may refuse, which is no error.
        asyncio.create_task(show()).add_done_callback(lambda task: task.cancelled() or task.exception())
        try:
            yield
        finally:
            done.set()
