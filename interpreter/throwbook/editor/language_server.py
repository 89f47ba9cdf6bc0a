"""Serves the editing service by the Language Server Protocol."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from throwbook.api.loading import PackName
from throwbook.base.problems import ThrowbookError
from throwbook.base.spans import Span
from throwbook.base.version import VERSION
from throwbook.editor import service
from throwbook.editor.documents import Document, pack_around, typed_lines
from throwbook.editor.service import Finding, Hue

_PAUSE_SECONDS = 0.25
_TOKEN_TYPES: dict[Hue, str] = {
    "keyword": "keyword",
    "name": "variable",
    "number": "number",
    "dice": "macro",
    "text": "string",
    "comment": "comment",
    "sign": "operator",
}
_KINDS = {
    "keyword": lsp.CompletionItemKind.Keyword,
    "member": lsp.CompletionItemKind.EnumMember,
    "field": lsp.CompletionItemKind.Field,
    **dict.fromkeys(("kind", "scale"), lsp.CompletionItemKind.Class),
    **dict.fromkeys(("preset", "value", "die"), lsp.CompletionItemKind.Constant),
    **dict.fromkeys(("task", "table", "procedure", "lookup", "DMs"), lsp.CompletionItemKind.Function),
}


class _Open:
    """A document, and the positions in it as the client counts them."""

    def __init__(self, server: LanguageServer, uri: str, rules: Sequence[PackName]) -> None:
        path = to_fs_path(uri) or "untitled.rules"
        text = server.workspace.get_text_document(uri).source
        self.document = Document(path, text, () if pack_around(path) else rules)
        self._lines, self._codec = typed_lines(text), server.workspace.position_codec

    def position(self, line: int, column: int) -> lsp.Position:
        text = self._lines[line - 1] if 0 < line <= len(self._lines) else ""
        return lsp.Position(max(line - 1, 0), self._codec.client_num_units(text[: column - 1]))

    def range(self, at: Span | None) -> lsp.Range:
        at = at or Span("", "", 1, 1, 1, len(self._lines[0]) + 1)
        return lsp.Range(self.position(at.line, at.column), self.position(at.end_line, at.end_column))

    def whole(self) -> lsp.Range:
        return lsp.Range(lsp.Position(0, 0), self.position(len(self._lines), len(self._lines[-1]) + 1))

    def cursor(self, position: lsp.Position) -> tuple[Document, int, int]:
        found = self._codec.position_from_client_units([line + "\n" for line in self._lines], position)
        return self.document, found.line + 1, found.character + 1

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        found = finding.problem
        lines = [found.message if finding.at else str(found), *(f"See also {at.file}:{at.line}." for at in found.also)]
        severity = lsp.DiagnosticSeverity.Error if found.severity == "error" else lsp.DiagnosticSeverity.Warning
        message = "\n".join([*lines, found.fix])
        return lsp.Diagnostic(self.range(finding.at), message, severity, found.code, source="throwbook")


def language_server(rules: Sequence[PackName] = ()) -> LanguageServer:
    """`rules` are the packs that a lone file is layered on."""
    server = LanguageServer("throwbook", VERSION, lsp.TextDocumentSyncKind.Full)
    waiting: dict[str, asyncio.TimerHandle] = {}
    checked: dict[str, tuple[str, list[Finding]]] = {}

    def opened(identifier: lsp.TextDocumentIdentifier) -> _Open:
        return _Open(server, identifier.uri, rules)

    def publish(uri: str) -> None:
        here = _Open(server, uri, rules)
        checked[uri] = here.document.text, service.problems(here.document)
        diagnostics = [here.diagnostic(finding) for finding in checked[uri][1]]
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics))

    def check_after_pause(uri: str) -> None:
        if uri in waiting:
            waiting[uri].cancel()
        waiting[uri] = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, publish, uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        check_after_pause(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        check_after_pause(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        for uri in list(waiting):
            check_after_pause(uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        if timer := waiting.pop(uri, None):
            timer.cancel()
        checked.pop(uri, None)
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
    def code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        here, uri = opened(params.text_document), params.text_document.uri
        text, findings = checked.get(uri, (None, []))
        return [
            lsp.CodeAction(
                f"Write {edit.text.strip()}" if edit.text.strip() else "Mend this line",
                lsp.CodeActionKind.QuickFix,
                [here.diagnostic(finding)],
                edit=lsp.WorkspaceEdit({uri: [lsp.TextEdit(here.range(edit.at), edit.text)]}),
            )
            for finding in (findings if text == here.document.text else service.problems(here.document))
            if (edit := finding.problem.edit)
            and finding.at
            and params.range.start.line <= finding.at.line - 1 <= params.range.end.line
        ]

    @server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
    def completion(params: lsp.CompletionParams) -> lsp.CompletionList:
        here = opened(params.text_document)
        items = [
            lsp.CompletionItem(
                each.label,
                kind=_KINDS.get(each.sort, lsp.CompletionItemKind.Variable),
                detail=each.detail or each.sort,
                sort_text=f"{rank:06}",
                text_edit=lsp.TextEdit(here.range(each.edit.at), each.edit.text),
            )
            for rank, each in enumerate(service.completions(*here.cursor(params.position)))
        ]
        return lsp.CompletionList(is_incomplete=True, items=items)

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        here = opened(params.text_document)
        found = service.hover(*here.cursor(params.position))
        return found and lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, found.text), here.range(found.at))

    @server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
    def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
        here = opened(params.text_document)
        found = service.definition(*here.cursor(params.position))
        if not found or not found.path:
            return None
        start = lsp.Position(found.at.line - 1, found.at.column - 1)
        uri = params.text_document.uri if found.at.file == here.document.file else Path(found.path).as_uri()
        return lsp.Location(uri, lsp.Range(start, start))

    @server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend([*_TOKEN_TYPES.values()], []))
    def semantic_tokens(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
        here, last, data = opened(params.text_document), lsp.Position(0, 0), list[int]()
        for line, column, end_column, hue in service.colours(here.document):
            start, end = here.position(line, column), here.position(line, end_column)
            across = start.character - (last.character if start.line == last.line else 0)
            data += [start.line - last.line, across, end.character - start.character, [*_TOKEN_TYPES].index(hue), 0]
            last = start
        return lsp.SemanticTokens(data)

    @server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
    def formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        here = opened(params.text_document)
        try:
            text = service.formatted(here.document)
        except ThrowbookError as error:
            message = f"Nothing was tidied. {error.problems[0]}"
            server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, message))
            return []
        return [] if text == here.document.text else [lsp.TextEdit(here.whole(), text)]

    return server
