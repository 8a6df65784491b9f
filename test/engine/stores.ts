import { afterAll, beforeAll, describe } from "vitest";
import { startPostgres } from "../support/postgres.ts";
import { describeWith } from "../support/programs.ts";

/** Runs one suite on both databases. `freshStore()` gives the settings of an empty store. */
export function describeOnBothStores(title, suite) {
  describe(`${title} on SQLite`, () => suite(async () => ({})));
  describeWith(["initdb", "postgres"], `${title} on Postgres`, () => {
    let postgres;
    beforeAll(async () => {
      postgres = await startPostgres();
    });
    afterAll(() => postgres.stop());
    suite(async () => ({ CONDUCTOR_DATABASE_URL: await postgres.createDatabase() }));
  });
}
