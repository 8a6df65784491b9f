import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

test("doctor says when the store cannot be opened", async () => {
  const CONDUCTOR_HOME = tempFolder({ "conductor.db": "Not a database, but long enough to be taken for one." });
  const { code, json } = await runCli(["doctor", "--offline", "--json"], { CONDUCTOR_HOME });
  const store = json().checks.find(({ name }) => name === "Store");
  expect(store).toMatchObject({ status: "broken", detail: expect.stringContaining("conductor.db") });
  expect(code).toBe(1);
});
