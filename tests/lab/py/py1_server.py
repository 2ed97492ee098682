"""A legacy server on version 1 of the Python SDK."""

import lab
from mcp.server.fastmcp import FastMCP

port = lab.parser().parse_args().http
server = FastMCP("lab-py1", host=lab.HOST, port=port or 0)
server.tool(annotations=lab.READ_ONLY)(lab.add)
server.tool(annotations=lab.READ_ONLY)(lab.echo)
server.resource("lab://hello", mime_type="text/plain")(lab.hello)
server.prompt()(lab.greet)

server.run("streamable-http" if port else "stdio")
