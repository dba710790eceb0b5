// A scripted stand-in for the Messages API, on loopback.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

// A turn is a text, a tool call, an array of those, `{ blocks, delay }`, or `{ status }` for an HTTP error.
export const tool = (name, input) => ({ type: "tool_use", name, input });
export const skill = (name, args) => tool("Skill", { skill: name, args });
export const bash = (command) => tool("Bash", { command, description: "Run a command" });

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;

/** The text that the model was given in a request, without tool calls and their results. */
const promptOf = (body) =>
  body.messages
    .filter((message) => message.role !== "assistant")
    .flatMap(({ content }) => (typeof content === "string" ? content : content.flatMap((block) => block.text ?? [])))
    .join("\n");

function messageFor(turn, model) {
  const content = [turn.blocks ?? turn]
    .flat()
    .map((block) => (typeof block === "string" ? { type: "text", text: block } : { id: newId("toolu"), ...block }));
  const stop_reason = content.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn";
  const usage = { input_tokens: 100, output_tokens: 40 };
  return { id: newId("msg"), type: "message", role: "assistant", model, content, stop_reason, usage };
}

function* eventsOf(message) {
  yield { type: "message_start", message: { ...message, content: [], stop_reason: null } };
  for (const [index, block] of message.content.entries()) {
    const [empty, delta] =
      block.type === "text"
        ? [{ text: "" }, { type: "text_delta", text: block.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    yield { type: "content_block_start", index, content_block: { ...block, ...empty } };
    yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  yield { type: "message_delta", delta: { stop_reason: message.stop_reason }, usage: message.usage };
  yield { type: "message_stop" };
}

/**
 * `turns` answers the conversation in order, and `threads[marker]` the requests whose prompt holds `marker`, as a
 * subagent's or a forked skill's does. A turn can be a function of the request. With none left the answer is "Done.".
 */
export async function startModel() {
  const model = { turns: [], threads: {}, requests: [] };

  function nextTurn(body) {
    // Requests without tools are the host's own, for a session title and the like.
    if (!body.tools?.length) return "Done.";
    const request = { at: performance.now(), prompt: promptOf(body), body };
    model.requests.push(request);
    const marker = Object.keys(model.threads).find((text) => request.prompt.includes(text));
    const turn = (marker ? model.threads[marker] : model.turns).shift() ?? "Done.";
    return typeof turn === "function" ? turn(request) : turn;
  }

  const server = createServer(async (request, response) => {
    const reply = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    const route = request.url.split("?")[0];
    if (route === "/v1/messages/count_tokens") return reply(200, { input_tokens: 100 });
    if (route !== "/v1/messages") return reply(404, {});
    const body = await json(request);
    const turn = nextTurn(body);
    if (turn.delay) await sleep(turn.delay, undefined, { ref: false });
    if (turn.status) return reply(turn.status, { type: "error", error: { type: "api_error", message: "Scripted." } });
    const message = messageFor(turn, body.model);
    if (!body.stream) return reply(200, message);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end([...eventsOf(message)].map((e) => `event: ${e.type}\ndata: ${JSON.stringify(e)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  });
}
