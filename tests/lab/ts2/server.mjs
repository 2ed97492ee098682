// A dual-era server on version 2 of the TypeScript SDK.
// Usage: node server.mjs [--modern-only] [--features] [--http PORT [--no-guards]]
import { parseArgs } from "node:util";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { listen, plain } from "./common.mjs";
import { registerFeatures } from "./features.mjs";

const { values: options } = parseArgs({
  options: {
    http: { type: "string" },
    features: { type: "boolean" },
    "modern-only": { type: "boolean" },
    "no-guards": { type: "boolean" },
  },
});

/** @param {Record<string, unknown>} value */
function structured(value) {
  return { ...plain(JSON.stringify(value)), structuredContent: value };
}

/** @param {() => void} [announceToolChange] */
function createServer(announceToolChange) {
  const server = new McpServer({ name: "lab-ts2", version: "0.1.0" });
  const annotations = { readOnlyHint: true };
  server.registerTool(
    "add",
    {
      description: "Add two numbers",
      annotations,
      inputSchema: z.object({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
    },
    ({ a, b }) => structured({ sum: a + b }),
  );
  server.registerTool(
    "echo",
    {
      description: "Echo text",
      annotations,
      inputSchema: z.object({ text: z.string() }),
      outputSchema: z.object({ text: z.string() }),
    },
    ({ text }) => structured({ text }),
  );
  server.registerResource("hello", "lab://hello", { mimeType: "text/plain" }, (uri) => ({
    contents: [{ uri: uri.href, mimeType: "text/plain", text: "hello" }],
  }));
  server.registerPrompt(
    "greet",
    { description: "Greet someone", argsSchema: z.object({ name: z.string() }) },
    ({ name }) => ({
      messages: [{ role: "user", content: { type: "text", text: `Hello ${name}` } }],
    }),
  );
  if (options.features) registerFeatures(server, announceToolChange);
  return server;
}

/** @type {{ legacy?: "reject" }} */
const eras = options["modern-only"] ? { legacy: "reject" } : {};
if (options.http) {
  /** @type {import("@modelcontextprotocol/server").McpHttpHandler} */
  const handler = createMcpHandler(() => createServer(() => handler.notify.toolsChanged()), eras);
  await listen(handler, { port: Number(options.http), guarded: !options["no-guards"] });
} else {
  serveStdio(() => createServer(), eras);
}
