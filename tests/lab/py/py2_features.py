"""Harmless tools that report progress, ask for input and change the tool list."""

import asyncio
from typing import Annotated

from mcp.server.mcpserver import (
    AcceptedElicitation,
    Context,
    Elicit,
    ElicitationResult,
    MCPServer,
    Resolve,
)
from pydantic import BaseModel, Field

STEP_SECONDS = 0.05


class Answer(BaseModel):
    confirm: bool


async def count(ctx: Context, to: Annotated[int, Field(ge=1, le=20)] = 3) -> str:
    """Count slowly, reporting progress"""
    for step in range(1, to + 1):
        await ctx.report_progress(step, to)
        await asyncio.sleep(STEP_SECONDS)
    return f"counted to {to}"


def ask() -> Elicit[Answer]:
    return Elicit("Go on?", Answer)


def confirm(answer: Annotated[ElicitationResult[Answer], Resolve(ask)]) -> str:
    """Ask the user whether to go on"""
    agreed = isinstance(answer, AcceptedElicitation) and answer.data.confirm
    return "confirmed" if agreed else "not confirmed"


def extra() -> str:
    """Listed after every other toggle"""
    return "extra"


def register(server: MCPServer) -> None:
    listed = False

    async def toggle(ctx: Context) -> str:
        """Add or remove the tool extra"""
        nonlocal listed
        listed = not listed
        if listed:
            server.add_tool(extra)
        else:
            server.remove_tool("extra")
        await ctx.notify_tools_changed()
        return "toggled"

    for tool in (count, confirm, toggle):
        server.add_tool(tool)
