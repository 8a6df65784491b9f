import { describe, expect, it } from "vitest";
import { resultPage } from "../../src/evals/output/page.ts";
import { packagePath } from "../../src/package.ts";
import { agentOf, findingOf, researchScript } from "../support/research-model.ts";
import { literalJudge, openBench } from "./support.ts";

const REQUEST = { suites: ["writer"], ids: ["barrier-worth", "tram-effects"], words: 500 };
const distinct = (requests) => new Set(requests.map(({ text }) => text)).size;

/** Its researchers keep three passages, so no report is the same as that of one search. */
const script = researchScript({ researcher: () => findingOf([1, 2, 3]) });

describe("the research comparison", () => {
  it("makes each call once, and bills it to every arm that uses it", async () => {
    const { evaluate, model, judging } = await openBench({ script });
    const { costs, differences, mean } = await evaluate(REQUEST);
    const calls = Object.fromEntries(costs.map(({ arm, usage }) => [arm, usage.model_calls / 2]));

    expect(distinct(model.requests)).toBe(model.requests.length);
    expect(model.requests.filter((request) => agentOf(request) === "planner")).toHaveLength(2);
    // A planner, a researcher and one writer; or, for the team, a synthesizer and three writers.
    expect(calls).toMatchObject({ "no-verifier": 3, "one-round": 3, "one-prompt": 3, "one-search": 1 });
    expect(calls.team).toBeGreaterThanOrEqual(7);
    expect(judging.requests.length).toBeLessThanOrEqual(2 * 14);
    expect(mean("cited sentences supported", "one-search")).toBe(1);
    expect(differences).toContainEqual(
      expect.objectContaining({ arm: "one-prompt", against: "no-verifier", cases: 2 }),
    );
  });

  it("keeps the judge blind, and counts its taste for a position as a draw", async () => {
    const judge = (request) =>
      request.schemaName === "evals_preference" ? { json: { why: "First.", better: "A" } } : literalJudge(request);
    const { evaluate, judging } = await openBench({ script, judge });
    const { mean } = await evaluate({ ...REQUEST, arms: ["workflow", "one-search"] });
    expect(mean("preferred", "one-search")).toBe(0.5);
    expect(judging.requests.filter(({ schemaName }) => schemaName === "evals_preference")).toHaveLength(4);
    for (const { text } of judging.requests) expect(text).not.toMatch(/workflow|one-search|baseline|scripted/i);
  });

  it("leaves an unreadable verdict unscored", async () => {
    const { evaluate } = await openBench({ script, judge: () => "I would rather not say." });
    const { row } = await evaluate({ ...REQUEST, arms: ["workflow", "one-search"] });
    for (const name of ["cited sentences supported", "plan coverage", "correct answers", "preferred"]) {
      expect(row(name, "one-search")).toMatchObject({ estimate: undefined, unscored: 2 });
    }
  });

  it("waits at a cap instead of scoring cut-down reports, and resumes without paying twice", async () => {
    const { run, score, service, model } = await openBench({ script });
    const stopped = await run({ ...REQUEST, budget: { tokens: 16_000 } });
    expect([stopped.status, stopped.stopped_by]).toEqual(["waiting", "tokens"]);
    expect(model.requests.length).toBeGreaterThan(0);
    await expect(score(stopped.id)).rejects.toThrow("cannot be scored yet");

    await service.resume(stopped.id, { budget: { tokens: 1_000_000 } }, { here: true });
    await service.work(stopped.id);
    const { costs } = await score(stopped.id);
    expect(costs.find(({ arm }) => arm === "no-verifier").usage.model_calls).toBe(6);
    expect(distinct(model.requests)).toBe(model.requests.length);
  });

  it("scores a user's own research run, without asking its model again", async () => {
    const { service, score, model } = await openBench();
    const { id } = await service.research({ topic: "timespan parse", docs: [packagePath("examples/timespan")] });
    await service.work(id);
    const asked = model.requests.length;
    expect((await score(id)).mean("supported claims per report")).toBeGreaterThan(0);
    expect(model.requests).toHaveLength(asked);
  });

  it("shows a judge's words on the page as text", async () => {
    const judge = (request) =>
      request.schemaName === "evals_preference"
        ? { json: { why: "<script>x</script>", better: "tie" } }
        : literalJudge(request);
    const { evaluate } = await openBench({ script, judge });
    const page = resultPage(await evaluate({ ...REQUEST, arms: ["workflow", "one-search"] }));
    expect(page).toContain("&lt;script&gt;x");
    expect(page).not.toMatch(/<script|false|undefined|NaN/);
  });
});
