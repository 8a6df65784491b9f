import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp, TOPIC } from "../cli/setup.ts";
import { runCli } from "../support/cli.ts";
import { startServe } from "../support/serve.ts";

test("keys are made and revoked while the server runs, and each sees only its own runs", async () => {
  const { docs, env } = await setUp();
  const { call, until, url } = await startServe(["--docs", docs], env);
  expect((await call("GET", "/runs")).status).toBe(200);
  const create = async (name) => (await runCli(["keys", "create", name, "--json"], env)).json();
  const keys = await Promise.all([create("mine"), create("theirs")]);
  const [mine, theirs] = keys.map(({ key }) => ({ authorization: `Bearer ${key}` }));

  const refused = await call("GET", "/runs");
  expect(refused.body).toMatchObject({ status: 401, detail: expect.stringContaining("Bearer") });
  expect(refused.headers.get("www-authenticate")).toMatch(/^Bearer/);
  expect((await call("GET", "/health")).status).toBe(200);

  const id = (await call("POST", "/runs", { topic: TOPIC }, mine)).body.run_id;
  await until(id, "complete", mine);
  const [step] = (await call("GET", `/runs/${id}/steps`, undefined, mine)).body;
  const [file] = (await call("GET", `/runs/${id}/files`, undefined, mine)).body;
  const values = { id, step: step.id, name: encodeURIComponent(file.name) };
  const bodies = { answer: { answer: "yes" }, messages: { text: "hello" } };
  const { paths } = await (await fetch(`${url}/openapi.json`)).json();
  const routes = Object.keys(paths).filter((path) => path.startsWith("/api/v1/runs/{id}"));
  expect(routes.length).toBeGreaterThan(9);
  for (const route of routes) {
    const path = route.replace("/api/v1", "").replace(/{(\w+)}/g, (_, name) => values[name]);
    for (const method of Object.keys(paths[route])) {
      const reply = await call(method.toUpperCase(), path, bodies[path.split("/").at(-1)], theirs);
      expect(reply.body, route).toMatchObject({ status: 404, detail: expect.stringContaining("There is no run") });
    }
  }
  expect((await call("POST", "/runs", { topic: TOPIC, follow_up: id }, theirs)).status).toBe(404);
  expect((await call("GET", "/runs", undefined, theirs)).body).toEqual([]);
  expect((await call("GET", "/runs", undefined, mine)).body).toMatchObject([{ id }]);
  expect((await call("POST", "/runs", { idea: "Add a button" }, mine)).status).toBe(403);
  expect((await call("PUT", "/runs", {}, mine)).headers.get("allow")).toBe("GET, POST");

  await Promise.all(keys.map((key) => runCli(["keys", "revoke", key.id], env)));
  expect((await call("GET", "/runs", undefined, mine)).status).toBe(401);
  expect((await call("GET", "/runs")).status).toBe(401);
  for (const name of readdirSync(env.CONDUCTOR_HOME).filter((entry) => entry.startsWith("conductor.db"))) {
    expect(readFileSync(join(env.CONDUCTOR_HOME, name)).includes(keys[0].key)).toBe(false);
  }
});
