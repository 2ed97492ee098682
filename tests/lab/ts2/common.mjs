// What the servers on version 2 of the TypeScript SDK share.

/**
 * @param {string} text
 * @returns {import("@modelcontextprotocol/server").CallToolResult}
 */
export function plain(text) {
  return { content: [{ type: "text", text }] };
}

/**
 * Serves on loopback, behind the SDK's checks of Host and Origin if `guarded`.
 * @param {import("@modelcontextprotocol/node").FetchLikeMcpHandler} handler
 * @param {{ port: number, guarded: boolean }} options
 */
export async function listen(handler, { port, guarded }) {
  // Imported here, so that they add nothing to a start on stdio.
  const { createServer } = await import("node:http");
  const node = await import("@modelcontextprotocol/node");
  const handle = node.toNodeHandler(handler);
  const guards = guarded ? [node.localhostHostValidation(), node.localhostOriginValidation()] : [];
  createServer((request, response) => {
    if (guards.every((passes) => passes(request, response))) handle(request, response);
  }).listen(port, "127.0.0.1");
}
