"""A dual-era server on FastMCP."""

import fastmcp
import lab

fastmcp.settings.check_for_updates = "off"

port = lab.parser().parse_args().http
server = fastmcp.FastMCP("lab-fastmcp", version="0.1.0")
server.tool(annotations=lab.READ_ONLY)(lab.add)
server.tool(annotations=lab.READ_ONLY)(lab.echo)
server.resource("lab://hello", mime_type="text/plain")(lab.hello)
server.prompt()(lab.greet)

if port:
    server.run("http", host=lab.HOST, port=port, show_banner=False)
else:
    server.run(show_banner=False)
