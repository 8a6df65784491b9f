import { expect, test } from "vitest";
import { DEFAULT_BUDGETS } from "../../src/research/input.ts";
import { PAGES, TOPIC } from "../research/setup.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startServe } from "../support/serve.ts";
import { startWebServer } from "../support/web-server.ts";

const upload = (name, text) => ({ name, content: Buffer.from(text).toString("base64") });

test("a follow-up inherits its run's folders, files, depth and budget on each face, and may change them", async () => {
  const ticked = tempFolder({ "seals.md": "Seals avoid the turbine." });
  const unticked = tempFolder({ "secret.md": "Puffins nest in the boardroom." });
  const env = { CONDUCTOR_HOME: tempFolder() };
  const server = await startServe(["--docs", ticked, "--docs", unticked], env);
  async function finished(id) {
    const get = async () => (await server.call("GET", `/runs/${id}`)).body;
    await expect.poll(async () => (await get()).status, { timeout: 60_000 }).toMatch(/complete|failed/);
    return get();
  }
  const research = async (body) => finished((await server.call("POST", "/runs", body)).body.run_id);

  const uploads = [upload("birds.md", "Puffins dive to forty metres."), upload("crabs.md", "Crabs walk sideways.")];
  const first = await research({ topic: "Seals", docs: [ticked], uploads, depth: "quick", budget: { cost_usd: 7 } });
  const inherited = {
    follow_up: first.id,
    inputs: { depth: "quick", docs: [ticked], uploads: ["birds.md", "crabs.md"], web: false },
    budget: { ...DEFAULT_BUDGETS.quick, cost_usd: 7 },
  };

  const second = await research({ topic: "Puffins", follow_up: first.id });
  expect(second).toMatchObject(inherited);
  expect(second.final_report).toContain("forty metres");
  expect(second.final_report).not.toContain("boardroom");

  expect((await runCli(["research", "Puffins", "--follow-up", first.id, "--json"], env)).json()).toMatchObject(
    inherited,
  );

  const reply = await fetch(`${server.url}/v1/responses`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "conductor-quick", input: "Puffins", previous_response_id: `resp_${first.id}` }),
  });
  expect(await finished((await reply.json()).id.replace("resp_", ""))).toMatchObject(inherited);

  const changes = { docs: [unticked], depth: "deep", keep_uploads: ["crabs.md"], uploads: [upload("new.md", "Hm.")] };
  expect(await research({ topic: "Puffins", follow_up: first.id, ...changes, budget: { seconds: 99 } })).toMatchObject({
    inputs: { depth: "deep", docs: [unticked], uploads: ["crabs.md", "new.md"] },
    budget: { cost_usd: 7, tokens: DEFAULT_BUDGETS.deep.tokens, seconds: 99 },
    final_report: expect.stringContaining("boardroom"),
  });
  const refused = await server.call("POST", "/runs", { topic: "Puffins", follow_up: first.id, keep_uploads: ["x.md"] });
  expect(JSON.stringify(refused.body)).toContain("has no upload named");
});

test("a follow-up leaves the web alone once it has been turned off", async () => {
  const web = await startWebServer(PAGES);
  const env = { CONDUCTOR_HOME: tempFolder(), ...web.settings };
  const { id } = (await runCli(["research", TOPIC, "--json"], env)).json();
  const searches = web.queries.length;
  expect(searches).toBeGreaterThan(0);

  const second = await runCli(["research", "Seals", "--follow-up", id, "--json"], { ...env, CONDUCTOR_SEARCH: "none" });
  expect(second.json().inputs.web).toBe(false);
  expect(web.queries).toHaveLength(searches);
});
