import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { call, calls, finish } from "../support/agents.ts";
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

test("a search of none turns the web off: doctor says so, documents are read, and the rest say what to do", async () => {
  const env = { CONDUCTOR_HOME: tempFolder(), PATH: tempFolder(), CONDUCTOR_SEARCH: "none" };
  const docs = tempFolder({ "tides.md": "Tides turn twice a day." });
  const doctor = await runCli(["doctor", "--json"], env);
  expect([doctor.code, checkNamed(doctor, "Search").detail]).toEqual([0, expect.stringContaining("The web is off")]);
  for (const command of ["research", "search"]) {
    const refused = await runCli([command, "tides"], env);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/The web is off.*--docs.*--search web/)]);
    const local = await runCli([command, "tides", "--docs", docs, "--search", "None"], env);
    expect([local.code, local.stdout]).toEqual([0, expect.stringContaining("Tides turn twice a day.")]);
  }
});

test("setup offers a search key, and saves one beside the model", async () => {
  const env = { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_SEARCH: undefined };
  expect((await runCli(["setup", "--model", "none"], env)).stdout).toMatch(/free key.*setup --search-key/);
  const saved = await runCli(["setup", "--search-key"], env, { input: `${KEY}\n` });
  expect(saved).toMatchObject({ code: 0, stdout: expect.not.stringContaining(KEY) });
  const file = JSON.parse(readFileSync(join(env.CONDUCTOR_HOME, "settings.json"), "utf8"));
  expect(file).toEqual({ CONDUCTOR_MODEL: "none", TAVILY_API_KEY: KEY });
});

const SHIPS = { json: { ships: [12, 7].map((crew) => ({ name: "A ship", crew })) } };
const COLOURS = { "255,0,0": "red", "0,128,0": "green", "0,0,255": "blue", "255,255,0": "yellow", "0,0,0": "black" };

async function ableModel({ images, tools, toolResults }) {
  if (images.length > 0) {
    const pixels = await sharp(Buffer.from(images[0].split(",")[1], "base64"))
      .raw()
      .toBuffer();
    return { json: { left: COLOURS[pixels.subarray(0, 3).join()], right: COLOURS[pixels.subarray(-3).join()] } };
  }
  if (tools.length === 0) return SHIPS;
  if (toolResults.length === 0) return calls(call("act", { steps: [{ do: "open", path: "/ticket" }] }));
  return finish({ number: Number(/\d+/.exec(toolResults[0])) });
}

async function fullDoctor(script) {
  const server = await startModelServer(script);
  const env = { ...server.env, CONDUCTOR_HOME: tempFolder(), CONDUCTOR_MODEL_PRICE: "2,10" };
  const result = await runCli(["doctor", "--full", "--json"], env);
  return { ...result, server, trials: result.json().checks.filter(({ name }) => name.startsWith("Model:")) };
}

test("doctor --full names its cost, and tries all that the jobs need", async () => {
  const { code, stderr, server, trials } = await fullDoctor(ableModel);
  expect(trials.map(({ status }) => status)).toEqual(["ok", "ok", "ok"]);
  expect(stderr).toMatch(/4 calls to compatible:scripted, for at most \$0\.\d\d/);
  expect(server.requests, "with the greeting").toHaveLength(5);
  expect(code).toBe(0);
});

test("doctor --full says what a model cannot do, and what that costs the user", async () => {
  const { code, trials } = await fullDoctor(({ images }) =>
    images.length > 0 ? { status: 500, error: "image input is not supported" } : "I like ships.",
  );
  expect(trials).toMatchObject([
    { status: "broken", detail: expect.stringContaining("not in the form asked for") },
    { status: "missing", detail: expect.stringMatching(/did not call `act`.*Builds cannot run/) },
    { status: "missing", detail: expect.stringContaining("takes no images") },
  ]);
  expect(code).toBe(1);
});
