import { describe, expect, test } from "vitest";
import { DEFAULT_BUDGETS } from "../../src/research/input.ts";
import { planOf, questionIn, researchScript, toolCall } from "../support/research-model.ts";
import { setUp } from "./setup.ts";

const ASPECTS = ["rotors", "cables", "moorings", "permits"];
const words = (seed) =>
  Array.from({ length: 160 }, (_, index) => `w${((seed + 3) * 7919 * (index + 1)) % 9973}`).join(" ");
const files = Object.fromEntries(
  Array.from({ length: 96 }, (_, index) => [
    `note-${index}.md`,
    `Tidal ${ASPECTS[index % 4]} matter at site ${index}. ${words(index)}.`,
  ]),
);
const model = { planner: () => planOf(ASPECTS) };

describe("caps, counted at a model server that bills a token for every byte", () => {
  const countTokens = (text) => Buffer.byteLength(text);

  test.each([1000, 8000, 25_000, 50_000])(
    "parallel researchers never pass %i tokens, and a report comes",
    async (tokens) => {
      const { start, model: server } = await setUp({ files, model, countTokens });
      const run = await start({ topic: "Tidal rotors and cables" }, { budget: { tokens } });

      expect(server.tokensServed()).toBeLessThanOrEqual(tokens);
      expect(run).toMatchObject({ status: "complete", stoppedBy: "tokens" });
      expect(run.fields.sources.length).toBeGreaterThan(0);
    },
  );

  test("nor a cap on money", async () => {
    const { start, model: server } = await setUp({ files, model, countTokens });
    const run = await start({}, { budget: { cost_usd: 0.1 } });

    const spent = server.completed.reduce(
      (sum, { usage }) => sum + usage.prompt_tokens * 3 + usage.completion_tokens * 15,
      0,
    );
    expect(spent / 1e6).toBeLessThanOrEqual(0.1);
    expect(run).toMatchObject({ status: "complete", stoppedBy: "cost" });
  });
});

test("the writer's share is kept when research runs out, and a larger budget finishes the job", async () => {
  const { start, resume, requestsOf } = await setUp({ files, model });
  const capped = await start({}, { budget: { tokens: 15_000 } });
  expect(capped.stoppedBy).toBe("tokens");
  expect(capped.report.extracts).toBeUndefined();
  expect(capped.markdown).toContain("reached a cap");

  const full = await resume(capped.id, { budget: { tokens: 150_000 } });
  expect(full.stoppedBy).toBeNull();
  expect(full.markdown).not.toContain("reached a cap");
  expect(requestsOf("planner")).toHaveLength(1);
  expect(requestsOf("researcher")).toHaveLength(4);
});

test("a model that never answers meets the time cap, and the extracts are delivered", async () => {
  const { start } = await setUp({ files, model: () => ({ hang: true }) });
  const run = await start({ topic: "Tidal rotors" }, { budget: { seconds: 1 } });
  expect(run).toMatchObject({ status: "complete", stoppedBy: "time", report: { extracts: "budget" } });
});

test.each(["quick", "standard", "deep"])(
  "a full %s run on a mid-priced model that thinks meets no cap",
  async (depth) => {
    const retry = (request) =>
      request.turn < 2
        ? toolCall("search", { words: `${questionIn(request.prompt)} site ${request.turn}` })
        : undefined;
    const script = researchScript({ ...model, researcher: retry });
    const thinking = async (request) => {
      const reply = await script(request);
      return { ...reply, usage: { output: 1000 } };
    };
    const { start } = await setUp({ files, model: thinking });
    const run = await start({ depth }, { budget: DEFAULT_BUDGETS[depth] });
    expect(run).toMatchObject({ status: "complete", stoppedBy: null, warnings: [] });
  },
);
