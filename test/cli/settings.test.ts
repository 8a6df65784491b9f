import { expect, test } from "vitest";
import { loadSettings } from "../../src/settings.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const load = (text) => loadSettings({ CONDUCTOR_HOME: tempFolder({ "settings.json": text }) });

test("a settings file that a person edited reads as the environment would, or names its fault", () => {
  const { CONDUCTOR_HOME: _, ...read } = load(
    '{"CONDUCTOR_MODEL_RETRIES": 0, "BRAVE_API_KEY": null, "SEARXNG_URL": ""}',
  );
  expect(read).toEqual({ CONDUCTOR_MODEL_RETRIES: "0" });
  expect(() => load('{"CONDUCTOR_SEARCH": ["arxiv"]}')).toThrow(/settings.json: CONDUCTOR_SEARCH must be text/);
  expect(() => load("null")).toThrow("not a JSON object");
});

test("setup names the flag that a compatible server needs", async () => {
  const result = await runCli(["setup", "--model", "compatible:mine", "--no-check"], { CONDUCTOR_HOME: tempFolder() });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("--url") });
});
