import OpenAI from "openai";
import { expect, test } from "vitest";
import { setUp, TOPIC } from "../cli/setup.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startServe } from "../support/serve.ts";
import { startWiki } from "./wiki.ts";

const DOCS = {
  "rotors.md": "# 2024\n\nTidal turbines 🌊🌊 make power when currents turn their rotors in bay[1].",
  "seals.md": "# Wildlife 🦭\n\nSeals 🦭 keep away from tidal turbines while the blades are moving.",
};
const ASK = { model: "conductor", input: TOPIC, background: true, tools: [{ type: "web_search_preview" }] };

async function serve(args = ["--docs", tempFolder(DOCS)], more = {}) {
  const setup = await setUp();
  const server = await startServe(args, { ...setup.env, ...more });
  const clientFor = (apiKey) => new OpenAI({ baseURL: `${server.url}/v1`, apiKey, maxRetries: 0 });
  return { ...setup, server, clientFor, responses: clientFor("unused").responses };
}

async function finished(responses, { id }) {
  await expect.poll(async () => (await responses.retrieve(id)).status).not.toMatch(/queued|in_progress/);
  return responses.retrieve(id);
}

async function collect(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  return events;
}

test("a background response cites by code point, and its stream resumes where it broke off", async () => {
  const { responses, gate } = await serve();
  gate.held = true;
  const cut = [];
  for await (const event of await responses.create({ ...ASK, stream: true, metadata: { job: "7" } })) {
    cut.push(event);
    if (event.type === "response.reasoning_summary_text.done") break;
  }
  const { id, status } = cut[0].response;
  expect(status).toBe("queued");
  await expect.poll(() => gate.reached).toBeGreaterThan(0);
  expect(await responses.retrieve(id)).toMatchObject({ status: "in_progress", output_text: "", usage: null });
  expect((await responses.cancel(id)).status).toBe("cancelled");
  expect((await responses.cancel(id)).status).toBe("cancelled");
  const rest = await collect(await responses.retrieve(id, { stream: true, starting_after: cut.length - 1 }));
  const whole = await collect(await responses.retrieve(id, { stream: true }));
  expect([...cut, ...rest]).toEqual(whole);
  expect(whole.map((event) => event.sequence_number)).toEqual([...whole.keys()]);
  expect(whole.at(-1).response).toMatchObject({ status: "cancelled", metadata: { job: "7" } });

  gate.held = false;
  const response = await finished(responses, await responses.create(ASK));
  expect(response).toMatchObject({ status: "completed", model: "conductor", background: true, error: null });
  expect(response.usage.total_tokens).toBeGreaterThan(0);
  expect(response.usage.input_tokens_details).toEqual({ cached_tokens: 0, cache_write_tokens: 0 });
  const { text, annotations } = response.output.at(-1).content[0];
  expect(response.output_text).toBe(text);
  const body = text.split("## Sources")[0];
  expect(annotations).toHaveLength(body.match(/ \[\d\]/g).length);
  for (const { start_index, end_index, url } of annotations) {
    const before = [...text].slice(0, start_index).join("");
    const marker = [...text].slice(start_index, end_index).join("");
    expect(marker).toMatch(/^\[\d\]$/);
    expect(text.slice(start_index, end_index)).not.toBe(marker);
    expect(url).toContain(before.lastIndexOf("🦭") > before.lastIndexOf("🌊") ? "seals.md" : "rotors.md");
  }

  const stream = responses.stream({ response_id: response.id });
  const deltas = (await collect(stream)).filter(({ type }) => type === "response.output_text.delta");
  expect(deltas.map(({ delta }) => delta).join("")).toBe(text);
  expect((await stream.finalResponse()).output).toMatchObject(response.output);

  const next = await responses.create({ model: "conductor-quick", input: TOPIC, previous_response_id: response.id });
  expect(next).toMatchObject({ status: "completed", background: false, previous_response_id: response.id });
  await responses.delete(response.id);
  await expect(responses.retrieve(response.id)).rejects.toBeInstanceOf(OpenAI.NotFoundError);
});

test("a file stays off the web unless a search tool is named, and a caller who leaves cancels a foreground run", async () => {
  const wiki = await startWiki();
  const env = { SEARXNG_URL: wiki.url, CONDUCTOR_SEARCH: "searxng", CONDUCTOR_ALLOW_HOSTS: new URL(wiki.url).host };
  const { responses, model, gate, server } = await serve(["--search", "searxng"], env);
  const file_data = `data:text/markdown;base64,${Buffer.from(DOCS["seals.md"]).toString("base64")}`;
  const input = [
    { role: "developer", content: "Write for divers." },
    {
      role: "user",
      content: [
        { type: "input_text", text: TOPIC },
        { type: "input_file", filename: "seals.md", file_data },
      ],
    },
  ];
  expect((await responses.create({ model: "conductor", input })).output_text).toContain("Seals 🦭 keep away");
  expect(model.requests[0].prompt).toContain("Write for divers.");
  expect(wiki.searches).toEqual([]);

  const { output } = await finished(responses, await responses.create(ASK));
  expect(output.find(({ type }) => type === "web_search_call").action.url).toBe(`${wiki.url}/rotors`);

  gate.held = true;
  const leave = new AbortController();
  const left = responses.create({ ...ASK, background: false }, { signal: leave.signal }).catch(() => {});
  await expect.poll(() => gate.reached).toBeGreaterThan(0);
  leave.abort();
  await left;
  await expect.poll(async () => (await server.call("GET", "/runs")).body[0].status).toBe("cancelled");
});

test("max_output_tokens binds, and never raises a cap", async () => {
  const { responses, server } = await serve();
  const ask = (max_output_tokens) => responses.create({ ...ASK, background: false, max_output_tokens });
  const whole = await ask(1_000_000);
  expect(whole.status).toBe("completed");
  expect((await server.call("GET", "/runs")).body[0].budget.tokens).toBe(600_000);

  const limit = whole.usage.output_tokens - 1;
  const cut = await ask(limit);
  expect(cut).toMatchObject({ status: "incomplete", incomplete_details: { reason: "max_output_tokens" } });
  expect(cut.usage.output_tokens).toBeLessThanOrEqual(limit);
});

test("errors are OpenAI's own kind, and a key reaches only its own responses", async () => {
  const { responses, clientFor, env } = await serve();
  const image = [{ role: "user", content: [{ type: "input_image", image_url: "data:," }] }];
  const cases = [
    [{ model: "o3-deep-research" }, "model", "conductor-quick"],
    [{ input: " " }, "input", "no question"],
    [{ input: image }, "input.0.content.0.type", "Only text and files"],
    [{ tools: [{ type: "function", name: "f" }] }, "tools.0.type", "calls no tools"],
    [{ max_tool_calls: 3 }, "max_tool_calls", "cannot count tool calls"],
    [{ tool_choice: "none" }, "tool_choice", "always searches"],
    [{ store: false }, "store", "Every run is stored"],
    [{ input: "x".repeat(10_001) }, null, "longer than"],
  ];
  for (const [change, param, cause] of cases) {
    const error = await responses.create({ ...ASK, ...change }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(OpenAI.BadRequestError);
    expect(error).toMatchObject({ param, type: "invalid_request_error", message: expect.stringContaining(cause) });
  }

  const clientOf = async (name) => clientFor((await runCli(["keys", "create", name, "--json"], env)).json().key);
  const [mine, theirs] = await Promise.all([clientOf("mine"), clientOf("theirs")]);
  await expect(responses.create(ASK)).rejects.toMatchObject({ status: 401, code: "invalid_api_key" });
  const { id } = await finished(mine.responses, await mine.responses.create(ASK));
  const attempts = [
    () => theirs.responses.retrieve(id),
    () => theirs.responses.retrieve(id, { stream: true }),
    () => theirs.responses.cancel(id),
    () => theirs.responses.delete(id),
    () => theirs.responses.create({ ...ASK, previous_response_id: id }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toBeInstanceOf(OpenAI.NotFoundError);
  await expect(mine.responses.cancel(id)).rejects.toBeInstanceOf(OpenAI.BadRequestError);
});
