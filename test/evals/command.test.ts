import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { loadDataSet } from "../../src/evals/data.ts";
import { prepareEval } from "../../src/evals/requests.ts";
import { ConsentNeeded } from "../../src/service/consent.ts";
import { loadSettings } from "../../src/settings.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { openBench, writeDataSet } from "./support.ts";

const claim = (id, more = {}) => ({
  id,
  claim: "Café prices rose.",
  source: "They rose.",
  label: "supported",
  ...more,
});

describe("conductor eval", () => {
  it("asks no model unless told to, even with one set up, and finds a regression in a later result", async () => {
    const { variables, model, judging } = await openBench();
    const [before, after] = ["before.json", "after.json"].map((name) => join(variables.CONDUCTOR_HOME, name));
    const { code, stdout } = await runCli(["eval", "-o", before], variables);
    expect([code, model.requests, judging.requests]).toEqual([0, [], []]);
    expect(stdout).toMatch(/recall@5 +workflow +\d+\.\d%/);
    expect(stdout).toMatch(/right when it decides +workflow +100\.0%/);
    expect(stdout).toMatch(/aspects covered +skipped/);
    expect(stdout).toMatch(/right team, by rule +workflow +100\.0%/);

    const result = JSON.parse(readFileSync(before, "utf8"));
    const { samples } = result.scores.find(({ name }) => name === "right team, by rule");
    const compareWithWrong = (count, ...flags) => {
      for (const [index, sample] of samples.entries()) sample.value = Number(index >= count);
      writeFileSync(after, JSON.stringify(result));
      return runCli(["eval", "compare", before, after, ...flags], variables);
    };
    expect((await compareWithWrong(1)).code).toBe(0);
    expect((await compareWithWrong(1, "--strict")).code).toBe(1);
    const fallen = await compareWithWrong(8);
    expect([fallen.code, fallen.stdout]).toEqual([1, expect.stringContaining("Regression: conductor: right team")]);
  });

  it("keeps the model's key from the judge's server", async () => {
    const { variables, model, judging } = await openBench({ env: { CONDUCTOR_MODEL_KEY: "for-the-model" } });
    const { json } = await runCli(["eval", "--model", "--suite", "planner", "--cases", "1", "--json"], variables);
    expect(json()).toMatchObject({ models: ["compatible:scripted"], judges: ["compatible:judge"] });
    expect(model.requests[0].headers.authorization).toContain("for-the-model");
    expect(JSON.stringify(judging.requests[0].headers)).not.toContain("for-the-model");
  });

  it("counts only the cases that a suite can score", async () => {
    const { evaluate } = await openBench();
    const { costs } = await evaluate({ model: undefined, suites: ["retrieval", "researcher"], count: 4 });
    expect(costs.map(({ cases }) => cases)).toEqual([4, 4]);
  });

  it("needs consent for a model that was only guessed from a key", () => {
    const settings = loadSettings({ CONDUCTOR_HOME: tempFolder(), OPENAI_API_KEY: "not-a-real-key" });
    expect(() => prepareEval({ model: true }, loadDataSet(), settings)).toThrow(ConsentNeeded);
  });
});

describe("a data set", () => {
  it.each([
    [{ claims: [claim("a"), claim("b", { label: "true" })] }, /claims\.jsonl, line 2: label/],
    [{ claims: [claim("a"), claim("a")] }, /line 2: The id a is already taken/],
    [{ corpus: [{ id: "../up", text: "Text." }] }, /corpus\.jsonl, line 1: id/],
    [{ questions: [{ id: "q", question: "Why?", gold_ids: ["lost"] }] }, /q names lost/],
    [{}, /holds no case/],
  ])("is refused with the place of its mistake: %#", (files, message) => {
    expect(() => loadDataSet(writeDataSet(files))).toThrow(message);
  });

  it("reads the same when it is compressed, or saved as UTF-16 with CRLF", () => {
    const text = `${JSON.stringify(claim("a"))}\r\n\r\n`;
    const saved = { "claims.jsonl.gz": gzipSync(text), "claims.jsonl": Buffer.from(`\uFEFF${text}`, "utf16le") };
    for (const [name, bytes] of Object.entries(saved)) {
      const folder = tempFolder();
      writeFileSync(join(folder, name), bytes);
      expect(loadDataSet(folder).cases.claims).toEqual([claim("a")]);
    }
  });
});
