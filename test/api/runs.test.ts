import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { runSchema } from "../../src/api/schemas.ts";
import { setUp, TOPIC } from "../cli/setup.ts";
import { tempFolder } from "../support/folders.ts";
import { startServe } from "../support/serve.ts";

const eventIds = (stream) => [...stream.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));

test("a run is queued, shows its plan while it works, outlives the server and replays its events", async () => {
  const { gate, docs, env } = await setUp();
  gate.held = true;
  const first = await startServe(["--docs", docs], env);
  const accepted = await first.call("POST", "/runs", { topic: TOPIC, budget: { tokens: 90_000 } });
  const { run_id: id } = accepted.body;
  expect(accepted).toMatchObject({ status: 202, body: { status: "pending", poll_url: `/api/v1/runs/${id}` } });
  await expect.poll(() => gate.reached).toBeGreaterThan(0);
  expect(await first.until(id, "running")).toMatchObject({ research_plan: [TOPIC], current_step: "writer" });
  first.child.kill("SIGKILL");
  await first.finished;

  gate.held = false;
  const { call, until } = await startServe(["--docs", docs], env);
  const run = runSchema.parse(await until(id, "complete"));
  expect(run.final_report).toContain("[1]");
  expect(run.sources[0].url).toMatch(/^file:/);
  const all = eventIds((await call("GET", `/runs/${id}/events`)).body);
  expect(all).toEqual(all.map((_, index) => index + 1));
  expect(eventIds((await call("GET", `/runs/${id}/events`, undefined, { "last-event-id": "5" })).body)).toEqual(
    all.slice(5),
  );

  const call1 = (await call("GET", `/runs/${id}/steps`)).body.find((step) => step.kind === "model");
  expect((await call("GET", `/runs/${id}/steps/${call1.id}`)).body.prompt).toContain(TOPIC);
  expect((await call("GET", `/runs/${id}/report`)).body).toBe(run.final_report);
  expect((await call("DELETE", `/runs/${id}`)).status).toBe(204);
  expect((await call("GET", `/runs/${id}`)).status).toBe(404);
});

test("runs are answered, cancelled, resumed and listed, and read their uploads", async () => {
  const { env } = await setUp();
  const { call, until } = await startServe([], env);
  const inLines = btoa("Tidal turbines make power from the ebb and the flood.").replace(/.{30}/g, "$&\r\n");
  const word = readFileSync("test/fixtures/documents/dues.doc").toString("base64");
  const uploads = [
    { name: "notes.txt", content: inLines },
    { name: "dues.doc", content: word },
  ];
  const post = async () => (await call("POST", "/runs", { topic: TOPIC, uploads, review_plan: true })).body.run_id;
  const [older, id] = [await post(), await post()];
  await until(id, "waiting");

  expect((await call("POST", `/runs/${id}/cancel`)).body.status).toBe("cancelled");
  expect((await call("POST", `/runs/${id}/answer`, { answer: "approve" })).status).toBe(409);
  expect((await call("POST", `/runs/${id}/resume`)).status).toBe(200);
  await until(id, "waiting");
  expect((await call("POST", `/runs/${id}/answer`, { answer: "approve", question_id: "old" })).status).toBe(409);
  await call("POST", `/runs/${id}/answer`, { answer: "approve" });
  const { final_report: report } = await until(id, "complete");
  expect(report).toContain("the ebb and the flood");
  expect(report).toContain("2 found, 2 read");

  const listed = async (query) => (await call("GET", `/runs?${query}`)).body.map((run) => run.id);
  expect(await listed("")).toEqual([id, older]);
  expect(await listed("limit=1&offset=1")).toEqual([older]);
  expect(await listed("status=complete&search=TIDAL")).toEqual([id]);
  expect(await listed("search=%25")).toEqual([]);
});

test("bad requests get a problem that names the cause, and none reaches outside the server's folders", async () => {
  const { docs, env } = await setUp();
  const outside = tempFolder({ "secret.md": "Tidal secrets." });
  symlinkSync(outside, join(docs, "link"));
  const { call, url } = await startServe(["--docs", docs, "--no-worker"], env);
  const cases = [
    [{ topic: " " }, /topic is empty/],
    [{}, /topic/],
    ["{not json", /JSON/],
    [{ topic: "a\0b" }, /NUL/],
    [{ topic: TOPIC, budget: { tokens: -1 } }, /budget.tokens/],
    [{ topic: TOPIC, budget: { dollars: 1 } }, /dollars/],
    [`{"topic": "Tides", "metadata": {"deep": ${"[".repeat(7000)}${"]".repeat(7000)}}}`, /32 levels/],
    [{ topic: TOPIC, docs: Array(50).fill(1) }, /docs.9: [^;]+; and 40 more$/],
    [{ topic: TOPIC, search: "web" }, /documents only/],
    [{ topic: TOPIC, uploads: [{ name: "../a.md", content: "" }] }, /plain file name/],
    [{ idea: "Add a button", repo: outside }, /--repo/],
    ...[outside, "..", "link"].map((path) => [{ topic: TOPIC, docs: [path] }, /not in a folder/]),
  ];
  for (const [body, cause] of cases) {
    const reply = await call("POST", "/runs", body);
    expect(reply.body).toMatchObject({ status: 422, detail: expect.stringMatching(cause) });
    expect(reply.headers.get("content-type")).toBe("application/problem+json");
  }
  expect((await call("GET", "/runs?limit=0")).status).toBe(422);

  // What a web page can send: its own origin, or its own name pointed at this machine.
  expect((await call("POST", "/runs", { topic: TOPIC }, { origin: "https://example.com" })).status).toBe(403);
  const [rebound] = await once(request(`${url}/api/v1/runs`, { headers: { host: "example.com" } }).end(), "response");
  expect(rebound.resume().statusCode).toBe(403);
  expect((await call("GET", "/runs", undefined, { authorization: "Bearer ignored" })).body).toEqual([]);

  const reference = await (await fetch(`${url}/docs`)).text();
  expect(reference).toContain("POST /api/v1/runs");
  expect(reference).not.toMatch(/<script|https?:\/\//);
});

/** Posts as curl does: with no length unless there is a body, and then in chunks. */
async function postWithoutLength(url, chunks = []) {
  const sent = request(url, { method: "POST", headers: { "content-type": "application/json" } });
  sent.removeHeader("content-length");
  if (chunks.length === 0) sent.removeHeader("transfer-encoding");
  for (const chunk of chunks) sent.write(chunk);
  const [response] = await once(sent.end(), "response");
  return { status: response.statusCode, body: await json(response) };
}

test("a body may come in chunks, and cancel and resume need none", async () => {
  const { gate, docs, env } = await setUp();
  gate.held = true;
  const runs = `${(await startServe(["--docs", docs], env)).url}/api/v1/runs`;
  const accepted = await postWithoutLength(runs, ['{"topic":', `${JSON.stringify(TOPIC)}}`]);
  expect(accepted.status).toBe(202);
  const run = `${runs}/${accepted.body.run_id}`;
  expect(await postWithoutLength(`${run}/cancel`)).toMatchObject({ status: 200, body: { status: "cancelled" } });
  expect((await postWithoutLength(`${run}/resume`)).status).toBe(200);
  expect((await postWithoutLength(runs)).status).toBe(422);
});
