"""usage: py1_client.py URL | EXECUTABLE"""

import asyncio
from contextlib import AsyncExitStack
from typing import Any

import httpx
from mcp import ClientSession, StdioServerParameters
from mcp.client.auth import OAuthClientProvider
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata
from mcp.types import ElicitResult, PaginatedRequestParams, Tool
from tour import MAX_PAGES, NAME, REDIRECT, Memory, call_each, follow, run, sample


async def elicit(context: Any, params: Any) -> ElicitResult:
    schema = getattr(params, "requestedSchema", None)
    return (
        ElicitResult(action="accept", content=sample(schema))
        if schema
        else ElicitResult(action="decline")
    )


def oauth(url: str) -> OAuthClientProvider:
    callback: dict[str, str] = {}

    async def redirect(authorize_url: str) -> None:
        callback.clear()
        callback.update(await asyncio.to_thread(follow, authorize_url))

    async def code_and_state() -> tuple[str, str | None]:  # this SDK has no place for iss
        return callback.get("code", ""), callback.get("state")

    metadata = {
        "client_name": NAME,
        "redirect_uris": [REDIRECT],
        "token_endpoint_auth_method": "none",
    }
    return OAuthClientProvider(
        url, OAuthClientMetadata.model_validate(metadata), Memory(), redirect, code_and_state
    )


async def tour(target: str) -> None:
    async with AsyncExitStack() as stack:
        if "://" in target:
            http = await stack.enter_async_context(
                httpx.AsyncClient(auth=oauth(target), timeout=30)
            )
            read, write, _ = await stack.enter_async_context(
                streamable_http_client(target, http_client=http)
            )
        else:
            read, write = await stack.enter_async_context(
                stdio_client(StdioServerParameters(command=target))
            )
        session = await stack.enter_async_context(
            ClientSession(read, write, elicitation_callback=elicit)
        )
        offers = (await session.initialize()).capabilities
        tools: list[Tool] = []
        params: PaginatedRequestParams | None = None
        for _ in range(MAX_PAGES if offers.tools else 0):
            page = await session.list_tools(params=params)
            tools += page.tools
            if page.nextCursor is None:
                break
            params = PaginatedRequestParams(cursor=page.nextCursor)
        await call_each(tools, session.call_tool)


run(tour)
