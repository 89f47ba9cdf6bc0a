"""Talks to `throwbook lsp` through the client that pygls has."""

import asyncio
import subprocess
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from helpers import GARDEN, PROGRAM, pack

TEXT = 'amend tend\n    add DM big "🎲": tal\n'


def span(line, first, end):
    return lsp.Range(lsp.Position(line, first), lsp.Position(line, end))


async def session(client, published):
    uri = Path("my rules.rules").absolute().as_uri()
    file = lsp.TextDocumentIdentifier(uri)
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    client.initialized(lsp.InitializedParams())
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "throwbook", 1, TEXT)))
    [diagnostic] = await published.get()
    # The die takes two of the client's units.
    assert (diagnostic.code, diagnostic.range) == ("unknown-name", span(1, 21, 24))

    asking = lsp.CodeActionParams(file, diagnostic.range, lsp.CodeActionContext([]))
    [action] = await client.text_document_code_action_async(asking)
    assert list(action.edit.changes[uri]) == [lsp.TextEdit(span(1, 21, 24), "tall")]
    offered = await client.text_document_completion_async(lsp.CompletionParams(file, lsp.Position(1, 24)))
    assert offered.items[0].text_edit == lsp.TextEdit(span(1, 21, 24), "tall")

    change = lsp.TextDocumentContentChangeWholeDocument(TEXT.replace("tal", "tall"))
    client.text_document_did_change(
        lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(2, uri), [change])
    )
    assert not await published.get()
    hover = await client.text_document_hover_async(lsp.HoverParams(file, lsp.Position(1, 22)))
    assert hover.contents.value.startswith("value tall = 5")
    place = await client.text_document_definition_async(lsp.DefinitionParams(file, lsp.Position(1, 22)))
    assert place.uri == Path("garden/main.rules").resolve().as_uri()
    assert GARDEN.lstrip().split("\n")[place.range.start.line] == "value tall = 5"

    tokens = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(file))
    assert list(tokens.data[:15]) == [0, 0, 5, 0, 0, 0, 6, 4, 1, 0, 1, 4, 3, 0, 0]
    [edit] = await client.text_document_formatting_async(
        lsp.DocumentFormattingParams(file, lsp.FormattingOptions(2, True))
    )
    assert edit == lsp.TextEdit(
        lsp.Range(lsp.Position(0, 0), lsp.Position(2, 0)), 'amend tend\n  add DM big "🎲": tall\n'
    )


def test_an_editing_session():
    async def main():
        client, published = LanguageClient("test", "1"), asyncio.Queue()
        client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params.diagnostics))
        await client.start_io(*PROGRAM, "lsp", "--rules", pack("garden", GARDEN))
        try:
            await asyncio.wait_for(session(client, published), 120)
        finally:
            await client.shutdown_async(None)
            client.exit(None)
            await client.stop()

    asyncio.run(main())


def test_the_server_ends_quietly():
    body = b'{"jsonrpc": "2.0", "method": "exit"}'
    ended = subprocess.run(
        [*PROGRAM, "lsp"], input=b"Content-Length: %d\r\n\r\n%s" % (len(body), body), capture_output=True
    )
    assert (ended.stdout, ended.stderr) == (b"", b"")
