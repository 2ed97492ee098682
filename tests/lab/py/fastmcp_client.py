"""usage: fastmcp_client.py URL | EXECUTABLE"""

import webbrowser
from typing import Any

from fastmcp import Client
from fastmcp.client.auth import OAuth
from fastmcp.client.elicitation import ElicitResult
from fastmcp.client.transports import StdioTransport, StreamableHttpTransport
from tour import NAME, call_each, follow_in_background, run, sample

# FastMCP has no hook for the browser. Its own callback server stays in use.
vars(webbrowser)["open"] = follow_in_background


async def elicit(message: str, response_type: Any, params: Any, context: Any) -> ElicitResult[Any]:
    schema = getattr(params, "requested_schema", None)
    return (
        ElicitResult(action="accept", content=sample(schema))
        if schema
        else ElicitResult(action="decline")
    )


async def tour(target: str) -> None:
    transport: StdioTransport | StreamableHttpTransport
    if "://" in target:
        auth = OAuth(client_name=NAME, callback_host="127.0.0.1", callback_timeout=10)
        transport = StreamableHttpTransport(target, auth=auth)
    else:
        transport = StdioTransport(target, [], keep_alive=False)
    async with Client(transport, elicitation_handler=elicit) as client:
        offers = client.server_capabilities
        tools = (
            await client.list_tools() if offers and offers.tools else []
        )  # the SDK walks the pages
        await call_each(tools, client.call_tool_mcp)


run(tour)
