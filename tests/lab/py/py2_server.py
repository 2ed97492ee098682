"""A dual-era server on version 2 of the Python SDK."""

import lab
import py2_features
from mcp.server.mcpserver import MCPServer

parser = lab.parser()
parser.add_argument("--features", action="store_true", help="add count, confirm and toggle")
options = parser.parse_args()

server = MCPServer("lab-py2", version="0.1.0")
server.tool(annotations=lab.READ_ONLY)(lab.add)
server.tool(annotations=lab.READ_ONLY)(lab.echo)
server.resource("lab://hello", mime_type="text/plain")(lab.hello)
server.prompt()(lab.greet)
if options.features:
    py2_features.register(server)

if options.http:
    server.run("streamable-http", host=lab.HOST, port=options.http)
else:
    server.run()
