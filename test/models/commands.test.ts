import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { KEY } from "./support.ts";

const setup = (url, env) =>
  runCli(["setup", "--model", "compatible:m", "--url", url, "--key-stdin"], env, { input: `\uFEFF${KEY}\r\n` });
const checkNamed = (result, name) => result.json().checks.find((check) => check.name === name);

test("setup saves a tested model and key for the user alone, and doctor finds that they work", async () => {
  const server = await startModelServer(["OK"]);
  const env = { CONDUCTOR_HOME: tempFolder() };
  const file = join(env.CONDUCTOR_HOME, "settings.json");
  const saved = await setup(server.url, env);
  expect(saved).toMatchObject({ code: 0, stdout: expect.stringContaining("may train") });
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const doctor = await runCli(["doctor", "--json"], env);
  expect(checkNamed(doctor, "Model")).toMatchObject({ status: "ok", detail: expect.stringContaining("answers") });
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${KEY}`));
  expect(JSON.stringify([saved, doctor])).not.toContain(KEY);

  await runCli(["setup", "--model", "ollama:m", "--no-check"], env);
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ CONDUCTOR_MODEL: "ollama:m" });
});

test("setup saves nothing when the key is rejected or missing, or it cannot ask", async () => {
  const server = await startModelServer([{ status: 401 }]);
  const env = { CONDUCTOR_HOME: tempFolder() };
  const results = [setup(server.url, env), runCli(["setup", "--model", "google"], env), runCli(["setup"], env)];
  expect(await Promise.all(results)).toMatchObject([
    { code: 1, stderr: expect.stringContaining("rejected the API key") },
    { code: 2, stderr: expect.stringContaining("--key-stdin") },
    { code: 2, stderr: expect.stringContaining("name the model") },
  ]);
  expect(existsSync(join(env.CONDUCTOR_HOME, "settings.json"))).toBe(false);
});

test("doctor passes with parts missing, fails with parts broken, and says what to do", async () => {
  const bare = { CONDUCTOR_HOME: tempFolder(), PATH: tempFolder() };
  const [missing, broken] = await Promise.all([
    runCli(["doctor"], bare),
    runCli(["doctor", "--json"], { ...bare, CONDUCTOR_MODEL: "openai", CONDUCTOR_SEARCH: "searxng" }),
  ]);
  expect(missing.code).toBe(0);
  expect(missing.stdout).toMatch(/missing +Model .*conductor setup/);
  expect(missing.stdout).toMatch(/missing +Git .*Install/);
  expect(broken.code).toBe(1);
  expect(checkNamed(broken, "Model").detail).toContain("OPENAI_API_KEY");
  expect(checkNamed(broken, "Search").detail).toContain("SEARXNG_URL");
});
