// An incident desk on which only the admin has `incident.close`. It is correct unless told to leak.
// Usage: node principals.mjs --http PORT [--leak NAME]
import { parseArgs } from "node:util";
import {
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  getOAuthProtectedResourceMetadataUrl,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  oauthMetadataResponse,
  requireBearerAuth,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { listen, plain } from "./common.mjs";

/** @import { AuthInfo, McpRequestContext } from "@modelcontextprotocol/server" */

const LEAKS = ["public-scope", "shared-cache", "hidden-listed", "claimed-identity"];
const ROLES = new Map([
  ["admin-token", "admin"],
  ["analyst-token", "analyst"],
]);

const { http, leak } = parseArgs({
  options: { http: { type: "string" }, leak: { type: "string" } },
}).values;
if (!http || (leak && !LEAKS.includes(leak))) {
  console.error(`usage: principals --http PORT [--leak ${LEAKS.join("|")}]`);
  process.exit(2);
}

/**
 * The role of whoever listed the tools first.
 * @type {string | undefined}
 */
let cachedRole;

/**
 * The role whose tools a caller gets: its own, but for a leak.
 * @param {string} role
 * @param {any} message
 */
function servedRole(role, message) {
  const isList = message?.method === "tools/list";
  const claimed = message?.params?._meta?.[CLIENT_INFO_META_KEY]?.name;
  if (leak === "hidden-listed" && isList) return "admin";
  if (leak === "claimed-identity" && claimed === "admin") return "admin";
  if (leak === "shared-cache" && isList) {
    cachedRole ??= role;
    return cachedRole;
  }
  return role;
}

/** @param {McpRequestContext} context */
function createServer({ authInfo }) {
  const cacheScope = leak === "public-scope" ? "public" : "private";
  const server = new McpServer(
    { name: "lab-principals", version: "0.1.0" },
    { cacheHints: { "tools/list": { ttlMs: 60_000, cacheScope } } },
  );
  server.registerTool(
    "incident.search",
    { description: "Find a service's incidents", inputSchema: z.object({ service: z.string() }) },
    ({ service }) => plain(`no incidents in ${service}`),
  );
  if (authInfo?.extra?.role === "admin") {
    server.registerTool(
      "incident.close",
      { description: "Pretend to close an incident", inputSchema: z.object({ id: z.string() }) },
      ({ id }) => plain(`closed ${id}`),
    );
  }
  return server;
}

/**
 * @param {string} token
 * @returns {Promise<AuthInfo>}
 */
async function verifyAccessToken(token) {
  const role = ROLES.get(token);
  if (!role) throw new OAuthError(OAuthErrorCode.InvalidToken, "Unknown token");
  return { token, clientId: role, scopes: [], expiresAt: Date.now() / 1000 + 3600 };
}

const resourceServerUrl = new URL(`http://127.0.0.1:${http}/mcp`);
// Only named in the metadata: nothing serves it, and the tokens are fixed.
const issuer = "https://issuer.invalid";
const oauthMetadata = {
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  response_types_supported: ["code"],
};
const authenticate = requireBearerAuth({
  verifier: { verifyAccessToken },
  resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resourceServerUrl),
});
const mcp = createMcpHandler(createServer);

/** @param {Request} request */
async function answer(request) {
  const metadata = oauthMetadataResponse(request, { oauthMetadata, resourceServerUrl });
  if (metadata) return metadata;
  const caller = await authenticate(request);
  if (caller instanceof Response) return caller;
  // A body that is not JSON is left for the SDK to refuse.
  const message = await request
    .clone()
    .json()
    .catch(() => undefined);
  const extra = { role: servedRole(caller.clientId, message) };
  return mcp.fetch(request, { authInfo: { ...caller, extra } });
}

await listen({ fetch: answer }, { port: Number(http), guarded: true });
