import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { parseArguments, parseReply } from "../../src/models/parse.ts";
import { stripReasoning } from "../../src/models/reasoning.ts";
import { startModelServer } from "../support/model-server.ts";
import { askForText, gemini, startProvider, withModels } from "./support.ts";

const schema = z.object({ queries: z.array(z.string()) });
const askForQueries = (models, run) => models.object(run, "plan", { prompt: "Plan", schema });

test.each([
  'Sure! Here it is:\n```json\n{"queries": ["a}"]}\n```\nAnything else?',
  '{queries: ["a}",],}',
  'The form is {"queries": ["..."]}, so: {"queries": ["a}"]}',
  '["a}"]',
  '{"plan": {"queries": ["a}"]}}',
  '[{"queries": ["a}"]}]',
])("JSON is found in %j", (reply) => {
  expect(parseReply(reply, schema)).toEqual({ value: { queries: ["a}"] } });
});

test.each(['{"queries": ["a", "b', '{"queries": "a"}', "I cannot help [1].", '{"other": [], "more": []}'])(
  "%j is not taken for an answer",
  (reply) => expect(parseReply(reply, schema)).toHaveProperty("problem"),
);

test("a reply in another form does not pass as an empty one", () => {
  const lenient = z.object({ queries: z.array(z.string()).default([]), note: z.string().optional() });
  expect(parseReply('{"searches": ["a"]}', lenient)).toHaveProperty("problem");
  expect(parseReply('{"queries": ["a"], "note": null}', lenient)).toEqual({ value: { queries: ["a"] } });
});

test("a tool's cut-off arguments stay text", () => {
  expect(parseArguments('{"path": "a", "text": "half')).toBeTypeOf("string");
  expect(parseArguments("{path: 'a'}")).toEqual({ path: "a" });
  expect(parseArguments("")).toEqual({});
});

test("any valid reply survives reasoning, chatter and fences unchanged", () => {
  const awkward = fc.constantFrom("<think>", "</think>", "```", "{", '"', "\\", "\n", "字");
  const strings = fc.array(fc.array(fc.oneof(awkward, fc.string())).map((parts) => parts.join("")));
  const openings = fc.constantFrom("", '<think>Maybe {"queries": []}</think>\n', "```json\n");
  const survives = fc.property(strings, openings, (queries, opening) => {
    expect(parseReply(stripReasoning(opening + JSON.stringify({ queries })), schema)).toEqual({ value: { queries } });
  });
  fc.assert(survives, { seed: 1, numRuns: 300 });
});

test.each([
  ["<think>Hmm.</think>\nAnswer.", "Answer."],
  ["Hmm, so.\n</think>\nAnswer.", "Answer."],
  ["One. <THINKING>Hmm.</THINKING>Two.", "One. Two."],
  ["Answer.\n<think>Cut off", "Answer."],
  ["<think>Never ends", ""],
  ["It writes `<think>` and `</think>`.", "It writes `<think>` and `</think>`."],
  ["<think>Use `x`</think>Answer.", "Answer."],
])("reasoning is removed from %j", (reply, shown) => expect(stripReasoning(reply)).toBe(shown));

test("a reasoning tag split over parts is removed", async () => {
  const parts = ["<thi", "nk>Hmm.</th", "ink>Answer."].map((text) => ({ text }));
  const provider = await startProvider("google", gemini.reply([{ text: "Musing", thought: true }, ...parts]));
  expect((await withModels(provider.env, askForText)).output.value).toBe("Answer.");
});

test("a reply in the wrong form is asked for again, with what was wrong", async () => {
  const server = await startModelServer([{ json: { queries: [1] } }, { json: { queries: ["a"] } }]);
  const run = await withModels(server.env, askForQueries);
  expect(run.output).toEqual({ ok: true, value: { queries: ["a"] } });
  expect(server.requests[1].last).toContain("queries.0: Invalid input");
  expect(run.steps.map(({ key, kind }) => `${kind} ${key}`)).toEqual(["model plan", "model plan~2"]);
});

test.each([
  ["invalid", "No.", 3],
  ["empty", "", 3],
  ["cut-off", `{"queries": [${'"again", '.repeat(20_000)}`, 2],
])("re-asking ends when every reply is %s", async (reason, reply, calls) => {
  const server = await startModelServer([reply]);
  expect((await withModels(server.env, askForQueries)).output).toMatchObject({ ok: false, reason });
  expect(server.requests).toHaveLength(calls);
});

test("a text that meets the output limit is flagged, and a cut-off turn is not used", async () => {
  const server = await startModelServer([{ text: "Half a", finish: "length" }]);
  const run = await withModels(server.env, async (models, handle) => [
    await askForText(models, handle),
    await models.turn(handle, "turn", { messages: [{ role: "user", content: "Go" }], tools: [] }),
  ]);
  expect(run.output).toMatchObject([{ value: "Half a", truncated: true }, { reason: "cut-off" }]);
});

test("a run resumed on another model repeats no finished call, not even an unusable one", async () => {
  const server = await startModelServer(["No.", { status: 401 }, { json: { queries: ["a"] } }]);
  const failed = await withModels(server.env, askForQueries);
  const resumed = await failed.resume({ input: { model: "compatible:other" } });
  expect(resumed.output.value).toEqual({ queries: ["a"] });
  expect(server.requests.map(({ model, turn }) => `${model} ${turn}`)).toEqual(["scripted 0", "scripted 1", "other 1"]);
});
