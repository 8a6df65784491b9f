import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { startModelServer } from "../support/model-server.ts";
import { describeWith } from "../support/programs.ts";
import { agentOf } from "../support/research-model.ts";
import { startServe } from "../support/serve.ts";
import { audit, click, heading, openPage, see } from "./browser.ts";
import { serve, TOPIC, tidesScript } from "./tides.ts";

describeWith(["chromium"], "starting a run", () => {
  it("needs words, keeps two files of one name, and happens once when its reply is lost", async () => {
    const { server } = await serve();
    const page = await openPage(server.url);
    await page.getByLabel("Topic").fill("  ");
    expect(await page.getByLabel("Topic").evaluate((box) => box.validationMessage)).toBe("Write something first.");
    await page.getByLabel("Topic").fill("What is the rent?");
    for (const year of [2023, 2024]) {
      const buffer = Buffer.from(`The rent in ${year} is ${year - 1500} pounds.`);
      await page.getByLabel("Add or drop files").setInputFiles({ name: "lease.md", mimeType: "text/plain", buffer });
    }
    await page.route("**/api/v1/runs", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await click(page, "Start research");
    await see(page, "The server is not answering");
    await click(page, "Start research");
    await heading(page, "What is the rent?");
    const { body: runs } = await server.call("GET", "/runs");
    expect(runs.map(({ inputs }) => inputs.uploads)).toEqual([["lease.md", "lease (2).md"]]);
  });

  it("shows the next person who signs in an empty box, in every tab", async () => {
    const { server, env } = await serve();
    const keyOf = async (name) => (await runCli(["keys", "create", name, "--json"], env)).json().key;
    const [first, second] = [await keyOf("first"), await keyOf("second")];
    const page = await openPage(server.url);
    async function signIn(key) {
      await page.getByLabel("API key").fill(key);
      await page.getByLabel("Stay signed in").check();
      await click(page, "Sign in");
      await page.getByLabel("Topic").waitFor();
    }
    await signIn(first);
    const other = await page.context().newPage();
    await other.goto(server.url);
    for (const tab of [page, other]) await tab.getByLabel("Topic").fill("My private question");
    await click(page, "Sign out");
    await heading(other, "Sign in");
    await signIn(second);
    expect(await Promise.all([page, other].map((tab) => tab.getByLabel("Topic").inputValue()))).toEqual(["", ""]);
  });
});

describeWith(["chromium"], "a run whose server was killed, and whose model has moved", () => {
  it("tells spent from reserved, and is offered the model that is set up now", async () => {
    const script = tidesScript();
    let isKilled = false;
    const { server, env, args, model } = await serve((request) => {
      if (agentOf(request) !== "synthesizer") return script(request);
      if (isKilled) return { status: 401 };
      isKilled = server.child.kill("SIGKILL");
      return { hang: true };
    });
    const { run_id: id } = (await server.call("POST", "/runs", { topic: TOPIC })).body;
    await server.finished;
    const moved = await startModelServer(script);
    const next = await startServe(args, { ...env, ...moved.env });
    const { usage, spent } = await next.until(id, "failed");
    const page = await openPage(`${next.url}/runs/${id}`);
    await see(page, `$${usage.cost_usd.toFixed(2)} of`);
    await see(page, `The caps also count $${(spent.cost_usd - usage.cost_usd).toFixed(2)} and`);

    const callsToOld = model.requests.length;
    await click(page, "Resume");
    await see(page, "with its new settings");
    await audit(page, "other-model");
    await click(page, "Carry on");
    await see(page, "The tide is strong enough");
    expect(model.requests).toHaveLength(callsToOld);
  });
});
