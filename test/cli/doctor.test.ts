import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "libsql";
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

function overwritePage(file: string, table: string) {
  const database = new Database(file);
  const [{ rootpage }] = database.prepare("select rootpage from sqlite_master where name = ?").all(table) as never[];
  database.close();
  writeFileSync(file, readFileSync(file).fill(0x5a, (rootpage - 1) * 4096, rootpage * 4096));
}

test.each([
  ["a page of the journal is overwritten", (file) => overwritePage(file, "steps")],
  ["a table is missing", (file) => new Database(file).exec("drop table labels")],
])("doctor says that the store is damaged when %s", async (_, damage) => {
  const CONDUCTOR_HOME = tempFolder();
  const file = join(CONDUCTOR_HOME, "conductor.db");
  writeFileSync(file, gunzipSync(readFileSync("test/fixtures/stores/3.db.gz")));
  damage(file);
  const { code, json } = await runCli(["doctor", "--offline", "--json"], { CONDUCTOR_HOME });
  const store = json().checks.find(({ name }) => name === "Store");
  expect(store).toMatchObject({ status: "broken", detail: expect.stringMatching(/damaged.*backup/) });
  expect(code).toBe(1);
});
