// Harmless tools that report progress, ask for input and change the tool list.
import { setTimeout as sleep } from "node:timers/promises";
import { acceptedContent, inputRequired, inputResponse } from "@modelcontextprotocol/server";
import * as z from "zod";
import { plain } from "./common.mjs";

/** @import { McpServer, ServerContext } from "@modelcontextprotocol/server" */

const STEP_MS = 50;
const Answer = z.object({ confirm: z.boolean() });

// Outlives a server, since over HTTP each request gets a new one.
let extraIsListed = false;

/**
 * @param {{ to: number }} args
 * @param {ServerContext} context
 */
async function count({ to }, { mcpReq }) {
  const progressToken = mcpReq._meta?.progressToken;
  for (let progress = 1; progress <= to; progress++) {
    if (progressToken !== undefined) {
      const params = { progressToken, progress, total: to };
      await mcpReq.notify({ method: "notifications/progress", params });
    }
    await sleep(STEP_MS, undefined, { signal: mcpReq.signal });
  }
  return plain(`counted to ${to}`);
}

/** @param {ServerContext} context */
function confirm({ mcpReq: { inputResponses } }) {
  if (inputResponse(inputResponses, "answer").kind !== "elicit") {
    const answer = inputRequired.elicit({ message: "Go on?", requestedSchema: Answer });
    return inputRequired({ inputRequests: { answer } });
  }
  const agreed = acceptedContent(inputResponses, "answer", Answer)?.confirm;
  return plain(agreed ? "confirmed" : "not confirmed");
}

/**
 * @param {McpServer} server
 * @param {() => void} [announceToolChange] Tells listeners that other servers hold.
 */
export function registerFeatures(server, announceToolChange) {
  const inputSchema = z.object({ to: z.int().min(1).max(20).default(3) });
  server.registerTool(
    "count",
    { description: "Count slowly, reporting progress", inputSchema },
    count,
  );
  server.registerTool("confirm", { description: "Ask the user whether to go on" }, confirm);
  const extra = server.registerTool(
    "extra",
    { description: "Listed after every other toggle" },
    () => plain("extra"),
  );
  extra.update({ enabled: extraIsListed });
  server.registerTool("toggle", { description: "Add or remove the tool extra" }, () => {
    extraIsListed = !extraIsListed;
    extra.update({ enabled: extraIsListed });
    announceToolChange?.();
    return plain("toggled");
  });
}
