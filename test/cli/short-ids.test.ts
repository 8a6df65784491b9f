import { expect, test } from "vitest";
import { openStore } from "../../src/engine/store/store.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

test("the start of a run's id is enough, unless another run shares it", async () => {
  const env = { CONDUCTOR_HOME: tempFolder() };
  const docs = tempFolder({ "rent.md": "The rent is 500 pounds a month." });
  const cli = (...args) => runCli([...args, "--json"], env);
  const { id } = (await cli("research", "What is the rent?", "--docs", docs)).json();
  const start = id.slice(0, 8);
  expect((await cli("research", "How often is rent paid?", "--follow-up", start)).json().follow_up).toBe(id);
  expect((await cli("answer", start, "yes")).stderr).toContain(`Run ${id} is complete`);

  const store = await openStore(env);
  const row = await store.db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirst();
  await store.db
    .insertInto("runs")
    .values({ ...row, id: start.padEnd(16, "0") })
    .execute();
  await store.close();
  expect(await cli("delete", start)).toMatchObject({ code: 2, stderr: expect.stringContaining("Several runs") });
  expect((await cli("delete", id.slice(0, 14))).json()).toEqual({ id, deleted: true });
});
