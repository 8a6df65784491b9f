// test/fixtures/stores holds a store of each schema version, with what the API said of its runs at the time.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { MIGRATIONS } from "../../src/engine/store/migrations.ts";
import { packagePath } from "../../src/package.ts";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { copyToPostgres } from "../support/stores.ts";
import { describeInBothModes } from "./modes.ts";

const fixture = (name) => readFileSync(packagePath(`test/fixtures/stores/${name}`));

describeInBothModes("a store from an earlier release", (freshEnv) => {
  test.each(MIGRATIONS.map((_, index) => index + 1))("version %i opens whole, and its runs go on", async (version) => {
    const env = await freshEnv();
    const file = join(env.CONDUCTOR_HOME, "conductor.db");
    writeFileSync(file, gunzipSync(fixture(`${version}.db.gz`)));
    if (env.CONDUCTOR_DATABASE_URL) await copyToPostgres(file, env.CONDUCTOR_DATABASE_URL, version);
    const { key, runs } = JSON.parse(fixture(`${version}.json`));
    const service = await openService({ settings: () => loadSettings(env) });
    onTestFinished(service.close);

    const owner = key && (await service.keys.find(key));
    expect(Boolean(owner)).toBe(version > 1);
    const caller = service.as({ key: owner });
    expect(await caller.list({ limit: 9, offset: 0 })).toMatchObject(runs);
    for (const { id } of runs) {
      expect(new TextDecoder().decode((await caller.attachment(id, "uploads/tides.txt")).content)).toContain("ebb");
      expect((await caller.steps(id)).length).toBeGreaterThan(0);
      const events = [];
      for await (const event of caller.watch(id, { untilWaiting: true })) events.push(event);
      expect(events).toHaveLength(await caller.lastEvent(id));
    }
    const { id } = runs.find((run) => run.status === "waiting");
    await caller.answer(id, "approve");
    await service.work(id);
    expect((await caller.get(id)).final_report).toContain("the ebb and the flood");
  });
});
