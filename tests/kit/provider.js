// A loopback model provider that records each request, and answers 400 to one that the real API would refuse.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { zstdDecompressSync } from "node:zlib";
import { WebSocketServer } from "ws";
import anthropic from "./apis/anthropic.js";
import bedrock from "./apis/bedrock.js";
import codexCli from "./apis/codex-cli.js";
import completions from "./apis/completions.js";
import gateway from "./apis/gateway.js";
import gemini from "./apis/gemini.js";
import interactions from "./apis/interactions.js";
import mistral from "./apis/mistral.js";
import responses from "./apis/responses.js";
import { usageOf } from "./cache.js";
import { Request } from "./request.js";
import { demand, Refusal } from "./rules.js";
import { AGENT_TARGETS, ALL_TARGETS, modelOf } from "./targets.js";

const WIRES = { anthropic, bedrock, codexCli, completions, gateway, gemini, interactions, mistral, responses };

export const call = (name, args) => ({ calls: [{ name, args }] });
export const bash = (command) => call("bash", { command });

/** Emits "request" for each one that it accepts. */
export class Provider extends EventEmitter {
  /** The agent's own requests. Summaries and cache warming are in `asides`. */
  requests = [];
  asides = [];
  refusals = [];
  /** Coming replies: `{ text, calls, status, usage }`, or a function from the request to one. */
  script = [];
  /** Replies once the script has run out. */
  fallback = () => ({ text: "Done." });
  /** Replies to calls without tools, if set. */
  side;
  #threads = new Map();
  #serial = 0;

  static async start() {
    const provider = new Provider();
    provider.server = createServer((request, response) => provider.#serveHttp(request, response));
    provider.sockets = new WebSocketServer({ server: provider.server });
    provider.sockets.on("connection", (socket, request) =>
      socket.on("message", (data) => provider.#serveSocket(socket, request, data)),
    );
    await once(provider.server.listen(0, "127.0.0.1"), "listening");
    provider.url = `http://127.0.0.1:${provider.server.address().port}`;
    return provider;
  }

  stop() {
    for (const socket of this.sockets.clients) socket.terminate();
    this.server.close();
    this.server.closeAllConnections();
  }

  async #serveHttp(request, response) {
    const raw = await buffer(request).catch(() => undefined);
    if (!raw?.length) return response.writeHead(404).end();
    const json = request.headers["content-encoding"] === "zstd" ? zstdDecompressSync(raw) : raw;
    const { wire, events, status, error } = await this.#answer(request, json, once(response, "close"));
    if (error)
      return response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ error, ...error }));
    response.writeHead(200, { "content-type": wire.contentType ?? "text/event-stream" }).end(wire.encode(events));
  }

  async #serveSocket(socket, request, json) {
    const { events, status, error } = await this.#answer(request, json);
    for (const event of events ?? [{ type: "error", status, error }]) socket.send(JSON.stringify(event));
  }

  async #answer({ url, headers }, json, closed) {
    const at = performance.now();
    const target = url.split("/")[1];
    const { wire: format, compat = {} } = ALL_TARGETS[target] ?? AGENT_TARGETS[target];
    const wire = WIRES[format];
    const sent = JSON.parse(json);
    const thread = wire.continues?.(sent);
    let request;
    try {
      demand(!thread || this.#threads.has(thread), "the conversation to continue is unknown");
      const body = thread ? wire.resume(sent, this.#threads.get(thread)) : sent;
      const fields = { at, target, closed, headers, body, bytes: json.length, continued: Boolean(thread) };
      request = new Request(fields, wire.read(body, compat, modelOf(target)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.refusals.push(`${target}: ${error.message}`);
      return { status: 400, error: { type: "invalid_request_error", message: error.message } };
    }
    request.usage = usageOf(request.blocks, [...this.requests, ...this.asides]);
    request.kind = (sent.max_tokens === 1 && "warm") || (request.blocks[0].role === "tools" ? "main" : "side");
    (request.kind === "main" ? this.requests : this.asides).push(request);
    this.emit("request", request);

    const scripted =
      request.kind === "side" && this.side
        ? this.side
        : (request.kind === "main" && this.script.shift()) || this.fallback;
    const {
      text,
      calls = [],
      status,
      message = "overloaded",
      usage,
      stopReason,
    } = typeof scripted === "function" ? await scripted(request) : scripted;
    if (status) return { status, error: { type: "api_error", message } };
    const id = String(++this.#serial).padStart(7, "0");
    // Mistral wants nine letters or digits.
    const reply = {
      id,
      text,
      stopReason,
      signature: request.signature,
      calls: calls.map((it, index) => ({ ...it, id: `c${id}${index}` })),
    };
    if (wire.remember) this.#threads.set(id, wire.remember(request.body, reply));
    return { wire, events: wire.events(reply, { ...request.usage, ...usage }, sent) };
  }
}
