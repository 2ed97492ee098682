"""usage: py2_client.py URL | EXECUTABLE"""

from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.types import ElicitResult, Tool
from tour import MAX_PAGES, NAME, call_each, follow_in_background, run, sample


async def elicit(context: Any, params: Any) -> ElicitResult:
    schema = getattr(params, "requested_schema", None)
    return (
        ElicitResult(action="accept", content=sample(schema))
        if schema
        else ElicitResult(action="decline")
    )


async def open_url(url: str) -> None:
    follow_in_background(url)


async def tour(target: str) -> None:
    if "://" in target:
        client = Client(
            target, elicitation_callback=elicit, auth=BrowserAuth(NAME, open_url=open_url)
        )
    else:
        client = Client(StdioServerParameters(command=target), elicitation_callback=elicit)
    async with client:
        tools: list[Tool] = []
        cursor: str | None = None
        for _ in range(MAX_PAGES if client.server_capabilities.tools else 0):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if (cursor := page.next_cursor) is None:
                break
        await call_each(tools, client.call_tool)


run(tour)
