// A legacy server on version 1 of the TypeScript SDK. Usage: node server.mjs [--http PORT]
import { parseArgs } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";

/**
 * @param {Record<string, unknown>} value
 * @returns {import("@modelcontextprotocol/sdk/types.js").CallToolResult}
 */
function structured(value) {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

function createServer() {
  const server = new McpServer({ name: "lab-ts1", version: "0.1.0" });
  const annotations = { readOnlyHint: true };
  server.registerTool(
    "add",
    {
      description: "Add two numbers",
      annotations,
      inputSchema: { a: z.number(), b: z.number() },
      outputSchema: { sum: z.number() },
    },
    ({ a, b }) => structured({ sum: a + b }),
  );
  server.registerTool(
    "echo",
    {
      description: "Echo text",
      annotations,
      inputSchema: { text: z.string() },
      outputSchema: { text: z.string() },
    },
    ({ text }) => structured({ text }),
  );
  server.registerResource("hello", "lab://hello", { mimeType: "text/plain" }, (uri) => ({
    contents: [{ uri: uri.href, mimeType: "text/plain", text: "hello" }],
  }));
  server.registerPrompt(
    "greet",
    { description: "Greet someone", argsSchema: { name: z.string() } },
    ({ name }) => ({
      messages: [{ role: "user", content: { type: "text", text: `Hello ${name}` } }],
    }),
  );
  return server;
}

/**
 * Serves without sessions: a new server answers each request.
 * @param {number} port
 */
async function serveHttp(port) {
  // Imported here, so that they add nothing to a start on stdio.
  const { createMcpExpressApp } = await import("@modelcontextprotocol/sdk/server/express.js");
  const { StreamableHTTPServerTransport } = await import(
    "@modelcontextprotocol/sdk/server/streamableHttp.js"
  );
  const app = createMcpExpressApp();
  app.post("/mcp", async (request, response) => {
    const server = createServer();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on("close", () => {
      transport.close();
      server.close();
    });
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.all("/mcp", (_request, response) => response.status(405).end());
  app.listen(port, "127.0.0.1");
}

const { values: options } = parseArgs({ options: { http: { type: "string" } } });
if (options.http) {
  await serveHttp(Number(options.http));
} else {
  await createServer().connect(new StdioServerTransport());
}
