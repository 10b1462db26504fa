"""`Server`: the protocol's methods. Each finds the buffer's folder, and hands the work to its `Scheduler`."""

import asyncio
import gc
import logging
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from threading import Event, Lock
from typing import Any, NoReturn, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams
from pygls.io_ import StdinAsyncReader, StdoutWriter, run_async
from pygls.lsp.server import LanguageServer

from linkdisc import __version__
from linkdisc.api.options import Options, log
from linkdisc.errors import LinkdiscError
from linkdisc.server import actions, navigation
from linkdisc.server.buffer import Buffer
from linkdisc.server.completion import TRIGGERS, completions
from linkdisc.server.hover import hover
from linkdisc.server.notices import warn
from linkdisc.server.page import OpenPage
from linkdisc.server.protocol import Protocol
from linkdisc.server.scheduler import Scheduler
from linkdisc.server.session import Session

T = TypeVar("T")


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        # With whole texts, one lost or malformed change cannot put the server out of step.
        super().__init__("linkdisc", __version__, types.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self._session = Session(lambda root: Scheduler(root, options, self))
        self._was_shut_down, self._storing = False, Lock()
        handlers: dict[str, Callable[[Any], Any]] = {
            types.INITIALIZED: self._initialized,
            types.SHUTDOWN: self._shut_down,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._change_folders,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._reload,
            types.TEXT_DOCUMENT_DID_OPEN: self._open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._change,
            types.TEXT_DOCUMENT_DID_CLOSE: self._close,
            types.TEXT_DOCUMENT_DID_SAVE: self._saved,
            types.TEXT_DOCUMENT_HOVER: self._hover,
            types.TEXT_DOCUMENT_DOCUMENT_LINK: self._document_links,
            types.TEXT_DOCUMENT_DEFINITION: self._definition,
            types.TEXT_DOCUMENT_REFERENCES: self._references,
            types.TEXT_DOCUMENT_COMPLETION: self._complete,
            types.TEXT_DOCUMENT_CODE_ACTION: self._code_actions,
        }
        details = {
            types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=TRIGGERS),
            types.TEXT_DOCUMENT_DOCUMENT_LINK: types.DocumentLinkOptions(),
            types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions([actions.QUICK_FIX, actions.LINK_ALL]),
        }
        for method, handler in handlers.items():
            # pygls sets attributes on a handler, which a bound method does not allow.
            self.feature(method, details.get(method))(partial(handler))

        @self.command(actions.RECORD)
        async def record(uri: str, *records: Any) -> None:
            await self._record(uri, records)

    def run(self) -> NoReturn:
        """pygls's `start_io` would wait at the end for the threads, which may be indexing for minutes."""

        async def listen() -> NoReturn:
            self.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
            reader = StdinAsyncReader(sys.stdin.buffer, self.thread_pool)
            try:
                await run_async(Event(), reader, self.protocol, error_handler=self.report_server_error)
            finally:
                # An answer that is being stored is worth the wait.
                with self._storing:
                    os._exit(0 if self._was_shut_down else 1)

        asyncio.run(listen())

    def report_server_error(self, error: Exception, source: object) -> None:
        """A bad message is no news to the writer, so it only goes to the editor's log."""
        if not isinstance(error, JsonRpcContentModified):
            log.warning("%s", error)

    # Folders

    def _initialized(self, _: object) -> None:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        self._session.change_folders(uris)
        if not self._session.folders:
            warn(self, "the editor named no folder, so there is nothing to link to; open a folder")

    def _change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        event = params.event
        self._session.change_folders([item.uri for item in event.added], [item.uri for item in event.removed])

    def _reload(self, _: object) -> None:
        for folder in self._session.folders.values():
            folder.reload()

    def _shut_down(self, _: object) -> None:
        self._was_shut_down = True

    # Buffers

    @property
    def _encoding(self) -> str:
        return self.workspace.position_encoding or types.PositionEncodingKind.Utf16

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._session.put(Buffer.of(item.uri, item.text, self._encoding, item.version))

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        if not (buffer := self._session.buffers.get(uri)):
            return
        text = buffer.text
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                old = Buffer(uri, text, self._encoding, version)
                text = text[: old.offset(change.range.start)] + change.text + text[old.offset(change.range.end) :]
            else:
                text = change.text
        self._session.put(Buffer.of(uri, text, self._encoding, version))

    def _saved(self, _: object) -> None:
        for folder in self._session.folders.values():
            if folder.watcher.has_failed:
                folder.reload()

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._session.close(params.text_document.uri)

    # Questions

    async def _ask(self, uri: str, question: Callable[[OpenPage], T]) -> T | None:
        home = self._session.homes.get(uri)
        return await home.folder.ask(home.id, question) if home else None

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        return await self._ask(params.text_document.uri, partial(hover, position=params.position))

    async def _document_links(self, params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
        return await self._ask(params.text_document.uri, navigation.document_links)

    async def _definition(self, params: types.DefinitionParams) -> types.Location | None:
        return await self._ask(params.text_document.uri, partial(navigation.definition, position=params.position))

    async def _references(self, params: types.ReferenceParams) -> list[types.Location] | None:
        folder, name = self._session.homes.get(params.text_document.uri, (None, ""))
        if folder is None:
            return None
        target = await folder.ask(name, partial(navigation.page_at, position=params.position))
        if not (target and (workspace := folder.workspace)):
            return None
        return await folder.ask_aside(lambda: list(navigation.references(workspace, target, self._encoding)))

    async def _complete(self, params: types.CompletionParams) -> types.CompletionList | None:
        uri = params.text_document.uri
        if not (asked := self._session.buffers.get(uri)):
            return None
        found = await self._ask(uri, partial(completions, position=params.position))
        # An editor fits completions to what was typed on since it asked, but to no other change.
        now = self._session.buffers.get(uri)
        if not (now and now.text.startswith(asked.text[: asked.offset(params.position)])):
            raise JsonRpcContentModified()
        return found

    async def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, span, only = params.text_document.uri, params.range, params.context.only
        if uri not in self._session.homes:
            return []
        asked, (folder, name) = self._session.buffers[uri], self._session.homes[uri]

        def quick(page: OpenPage) -> tuple[list[types.CodeAction], OpenPage | None]:
            return actions.code_actions(page, span, only), page if actions.needs_repair(page, span, only) else None

        found, broken = await folder.ask(name, quick) or ([], None)
        if broken:
            # Some editors ask at every keystroke, and a link is broken for as long as it is being typed.
            await folder.paused.wait()
            if self._session.buffers.get(uri) is asked:
                found = (await folder.ask_aside(partial(actions.repair_actions, broken, span)) or []) + found
        if self._session.buffers.get(uri) is not asked:
            raise JsonRpcContentModified()
        return actions.for_client(found, self.client_capabilities)

    async def _record(self, uri: str, records: Sequence[object]) -> None:
        """The buffer may have been closed since the action was offered."""
        folder = (home := self._session.locate(uri)) and home.folder
        if not (folder and (workspace := folder.workspace)):
            raise JsonRpcInvalidParams(f"{uri} is in no open collection")

        def store() -> None:
            with self._storing:
                actions.record(workspace.snapshot().collection, records)

        try:
            await asyncio.to_thread(store)
        except LinkdiscError as error:
            warn(self, f"the answer was not stored: {error}")
        folder.reload()


def serve(options: Options) -> NoReturn:
    """Speak the protocol on standard input and output, until the editor says to exit or goes away."""
    # What pygls logs as a traceback also reaches `report_server_error`.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server(options)
    # The modules stay for good, so the garbage collector need not go through them.
    gc.freeze()
    server.run()
