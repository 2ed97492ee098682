"""What the Python servers share: their tools, resource, prompt and options."""

import argparse

from mcp.types import ToolAnnotations
from pydantic import BaseModel

HOST = "127.0.0.1"
# The SDKs name the field differently, but agree on its name on the wire.
READ_ONLY = ToolAnnotations.model_validate({"readOnlyHint": True})


class Sum(BaseModel):
    sum: float


class Text(BaseModel):
    text: str


def add(a: float, b: float) -> Sum:
    """Add two numbers"""
    return Sum(sum=a + b)


def echo(text: str) -> Text:
    """Echo text"""
    return Text(text=text)


def hello() -> str:
    return "hello"


def greet(name: str) -> str:
    """Greet someone"""
    return f"Hello {name}"


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser()
    options.add_argument("--http", type=int, metavar="PORT", help="serve HTTP, not stdio")
    return options
