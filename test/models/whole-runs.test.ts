// A report and a build run once against the scripted model. Their conversations are then held with each provider.
import { expect, onTestFinished, test, vi } from "vitest";
import { openConductor } from "../../src/library/conductor.ts";
import { callModel } from "../../src/models/call.ts";
import { chooseModel } from "../../src/models/choice.ts";
import { imagesIn } from "../../src/models/dialect.ts";
import { resolveEndpoint } from "../../src/models/endpoint.ts";
import { FILES, PAGES, setUp } from "../research/setup.ts";
import { finish } from "../support/agents.ts";
import { inRun } from "../support/engine.ts";
import { describeWith } from "../support/programs.ts";
import { afterLooking, findingOf, passagesIn } from "../support/research-model.ts";
import { approvedBuild, IDEA } from "../support/scripted-build.ts";
import { STRICT_PROVIDERS, startStrict } from "./strict-providers.ts";

vi.mock("../../src/models/call.ts", { spy: true });

/** The calls that `work` makes, as [{request, completion}]. */
async function record(work) {
  const { mock } = vi.mocked(callModel).mockClear();
  await work();
  return mock.calls.map((call, index) => ({ request: call[3], completion: mock.settledResults[index].value }));
}

/** Makes the calls again. In each history, the provider's own earlier replies stand in for the scripted ones. */
async function refusalsOf(provider, recorded) {
  const { env, refusals } = await startStrict(provider, (number) => {
    const { text, parts = [] } = recorded[number - 1].completion;
    const calls = parts.filter(({ type }) => type === "tool-call").map(({ id, name, input }) => ({ id, name, input }));
    return { text, calls };
  });
  const ownParts = new Map();
  const withOwnParts = (message) =>
    ownParts.has(message.parts) ? { ...message, parts: ownParts.get(message.parts) } : message;
  await inRun(
    async (run, settings) => {
      const endpoint = resolveEndpoint(chooseModel(settings), "main", settings);
      for (const [index, { request, completion }] of recorded.entries()) {
        const messages = request.messages.map(withOwnParts);
        const reply = await callModel(run, `call-${index}`, endpoint, { ...request, messages });
        expect(reply).toMatchObject({ finish: "complete", text: completion.text });
        if (completion.parts) ownParts.set(completion.parts, reply.parts);
      }
    },
    { settings: { ...env, CONDUCTOR_MODEL_CONTEXT: "200000" } },
  );
  return refusals;
}

async function expectNoRefusal(recorded) {
  for (const [name, provider] of Object.entries(STRICT_PROVIDERS)) {
    expect.soft(await refusalsOf(provider, recorded).catch(String), name).toEqual([]);
  }
}

const agentsIn = (recorded) => recorded.map(({ request }) => /^Agent: (\S+)/.exec(request.system)[1]);

test("no provider refuses a request of a report", async () => {
  const researcher = (request) => afterLooking(request, findingOf(passagesIn(request.text).map(({ label }) => label)));
  const { start } = await setUp({ files: FILES, pages: PAGES, model: { researcher } });
  const recorded = await record(async () => expect((await start()).status).toBe("complete"));
  const agents = ["planner", "researcher", "synthesizer", "writer", "verifier"].map((name) => `research/${name}`);
  expect(agentsIn(recorded)).toEqual(expect.arrayContaining(agents));
  await expectNoRefusal(recorded);
});

describeWith(["git", "bwrap", "chromium"], "a build", () => {
  test("makes no request that a provider refuses, however many screenshots pile up", { timeout: 300_000 }, async () => {
    const html =
      '<!doctype html><html lang="en"><head><meta name="viewport" content="width=device-width"><title>Notes</title></head>' +
      '<body><main style="height: 5000px"><h1>2 notes</h1></main></body></html>';
    const agents = { "design/builder": finish({ html, summary: "A long page." }) };
    const { repo, settings } = await approvedBuild({ web: true, agents, env: { CONDUCTOR_CONTAINER_ENGINE: "none" } });
    const conductor = await openConductor({ settings });
    onTestFinished(() => conductor.close());
    const recorded = await record(async () => {
      const build = await conductor.build({ idea: IDEA, repo: repo.dir, yes: true });
      expect(await build.settled()).toMatchObject({ status: "complete" });
    });
    const teams = agentsIn(recorded).map((agent) => agent.split("/")[0]);
    expect(teams).toEqual(expect.arrayContaining(["ideation", "design", "engineering", "qa", "security"]));

    const shots = recorded.flatMap(({ request }) => imagesIn(request));
    const messages = [{ role: "user", content: [...shots, ...Array(21).fill(shots[0])] }];
    const pile = { request: { tier: "main", messages, maxOutputTokens: 100 }, completion: { text: "Seen." } };
    await expectNoRefusal([...recorded, pile]);
  });
});
