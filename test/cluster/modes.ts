import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { tempFolder } from "../support/folders.ts";
import { startPostgres } from "../support/postgres.ts";
import { describeWith } from "../support/programs.ts";
import { startRedis } from "../support/redis.ts";

const PROGRAMS = ["initdb", "postgres", "pgbouncer", "redis-server", "redis-cli", "openssl"];

/** `freshCluster(redisOptions)` gives {env, redis} for an empty database and a Redis of the test's own. */
export function describeCluster(title, suite) {
  describeWith(PROGRAMS, title, () => {
    let postgres;
    beforeAll(async () => {
      postgres = await startPostgres();
    });
    afterAll(() => postgres.stop());
    suite(async (redisOptions = {}) => {
      const [redis, url] = await Promise.all([startRedis(redisOptions), postgres.createDatabase()]);
      onTestFinished(redis.stop);
      return { redis, env: { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_DATABASE_URL: url, ...redis.env } };
    });
  });
}

/** Runs one suite embedded and clustered. `freshEnv()` gives the settings of an empty installation. */
export function describeInBothModes(title, suite) {
  describe(`${title}, embedded`, () => suite(async () => ({ CONDUCTOR_HOME: tempFolder() })));
  describeCluster(`${title}, clustered`, (freshCluster) => suite(async () => (await freshCluster()).env));
}

/** A service whose one workflow is `run`. Open several on the same settings to stand for several processes. */
export async function openNode(env, run, workflow = {}) {
  const service = await openService({
    settings: () => loadSettings(env),
    workflows: [{ kind: "test", version: 1, run, ...workflow }],
  });
  let closed;
  const close = () => {
    closed ??= service.close();
    return closed;
  };
  onTestFinished(close);
  return { ...service, close };
}

export function testRun(input = {}, cost_usd = 1) {
  return { kind: "test", title: "A test", input, caps: { cost_usd, tokens: 1000, seconds: 600 } };
}

export const statusOf = (service, id) => async () => (await service.get(id)).status;
