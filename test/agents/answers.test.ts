import { describe, expect, it } from "vitest";
import { askPerson, chosenAnswer } from "../../src/agents/answers.ts";
import { modelRunner } from "../../src/agents/runner.ts";
import { openModels } from "../../src/models/models.ts";
import { reviewPlan, reviewQuestions } from "../../src/research/plan-review.ts";
import { readAs } from "../support/agents.ts";
import { openTestEngine } from "../support/engine.ts";
import { startModelServer } from "../support/model-server.ts";

/** Runs `ask` up to its question. `readings` are the model's replies; without them the run has no model. */
async function asking(ask, readings = undefined) {
  const server = await startModelServer(readings ?? []);
  const run = (run, _input, settings) =>
    ask(run, { runner: readings ? modelRunner(openModels(server.choice, settings), settings) : null, settings });
  const engine = await openTestEngine([{ kind: "test", version: 1, run }], { settings: server.env });
  const { id } = await engine.start();
  return { say: (text) => engine.answer(id, text), requests: server.requests };
}

describe("a choice", () => {
  const options = ["Sidebar", "Tabs"].map((label, index) => ({ value: String(index + 1), label }));
  const pick = (rules) => (run, reader) =>
    askPerson(
      run,
      "pick",
      { kind: "design", text: "Which?", options },
      { ownWords: "Asks for new ones.", ...rules },
      reader,
    );
  const WISHES = "1. A dark one\n2. With photos";

  it.each([
    ["2", { choice: "2", words: "" }],
    [" tabs! ", { choice: "2", words: "" }],
    ["Looks good.", { choice: "1", words: "" }],
    [chosenAnswer("2", "1. darker"), { choice: "2", words: "1. darker" }],
    [chosenAnswer("own-words", WISHES), { choice: "own-words", words: WISHES }],
  ])("needs no model for %j", async (text, expected) => {
    const { say, requests } = await asking(pick({ yes: "1" }), []);
    expect((await say(text)).output).toEqual(expected);
    expect(requests).toEqual([]);
  });

  it("has a model read other words, and keeps them whole", async () => {
    const { say, requests } = await asking(pick(), [readAs("2", { saysMore: true })]);
    expect((await say("das zweite, aber dunkler")).output).toMatchObject({
      choice: "2",
      words: "das zweite, aber dunkler",
    });
    expect(requests[0].prompt).toMatch(/2: Tabs.*<data source="answer">\ndas zweite/s);
  });

  it.each([
    ["there is no model", undefined],
    ["the model cannot tell", [readAs("unclear")]],
    ["the model names no choice on offer", [readAs("7")]],
  ])("asks again when %s", async (_, readings) => {
    const { say } = await asking(pick(), readings);
    expect((await say(WISHES)).question.text).toMatch(/not plainly one of the choices.*Which\?/s);
    expect((await say("own-words")).output).toEqual({ choice: "own-words", words: WISHES });
  });

  it("has the person confirm a reading that must not rest on a model", async () => {
    const { say } = await asking(pick({ needsConfirming: () => true }), [readAs("2")]);
    expect((await say("the other")).question.text).toContain('Did you mean "Tabs"?');
    expect((await say("2")).output.choice).toBe("2");
  });
});

describe("questions for the web", () => {
  const PLANNED = ["Who builds them?", "What do they yield?", "Where are they?"];
  const plan = (run, reader) => reviewPlan(run, PLANNED, reader);

  it.each([
    ["approved", PLANNED],
    ["looks good", PLANNED],
    ["3, 1", [PLANNED[2], PLANNED[0]]],
    ["1; 3; What does it cost?", [PLANNED[0], PLANNED[2], "What does it cost?"]],
  ])("are settled by %j with no model", async (text, expected) => {
    expect((await (await asking(plan)).say(text)).output).toEqual(expected);
  });

  it.each(["no thanks", "fine by me", "1; 9"])("are not replaced by %j", async (text) => {
    expect((await (await asking(plan)).say(text)).question.data.questions).toEqual(PLANNED);
  });

  it("are skipped by a refusal, where they can be", async () => {
    const options = ["approve", "skip"].map((value) => ({ value, label: value }));
    const present = () => ({ kind: "research", text: "These?", options });
    const { say } = await asking((run, reader) => reviewQuestions(run, "questions", PLANNED, reader, present));
    expect((await say("No thanks!")).output).toEqual([]);
  });

  it("follow a request that a model read", async () => {
    const { say } = await asking(plan, [readAs("own-words", { list: [PLANNED[0], PLANNED[2]] })]);
    expect((await say("Could you drop the second?")).output).toEqual([PLANNED[0], PLANNED[2]]);
  });

  it("are shown again when the model worded one", async () => {
    const list = [...PLANNED, "What do turbines cost?"];
    const { say } = await asking(plan, [readAs("own-words", { list })]);
    expect((await say("add one on cost")).question.data.questions).toEqual(list);
    expect((await say("yes")).output).toEqual(list);
  });
});
