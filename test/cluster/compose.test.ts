import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { validate } from "dockerfile-utils";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/package.ts";
import { setUp, TOPIC } from "../cli/setup.ts";
import { startCli } from "../support/cli.ts";
import { daemonFolder, daemonUser, startDaemon } from "../support/daemon.ts";
import { freePort } from "../support/loopback.ts";
import { describeWith, requireProgram } from "../support/programs.ts";
import { startServe } from "../support/serve.ts";

const read = (name) => readFileSync(packagePath(name), "utf8");
const { services } = parse(read("docker-compose.yml"), { merge: true });

test("the image is valid and not root, and only the API is published", () => {
  expect(validate(read("Dockerfile"))).toEqual([]);
  expect(read("Dockerfile")).toMatch(/^USER node$/m);
  expect(Object.keys(services).filter((name) => services[name].ports)).toEqual(["api"]);
  expect([services.postgres.network_mode, services.redis.network_mode]).toEqual(["none", "none"]);
  for (const service of Object.values(services)) expect(service.healthcheck.test[0]).toBe("CMD");
});

/** Postgres and Redis on the Compose file's sockets, with a folder for each volume. Gives the API's settings. */
async function startBackends() {
  const folder = daemonFolder("compose");
  const pathOf = (service, text) =>
    services[service].volumes.reduce((rewritten, mount) => {
      const [volume, target] = mount.split(":");
      return rewritten.replace(new RegExp(`(^|=)${target}`), `$1${folder}/${volume}`);
    }, text);
  const asDaemon = (program, ...args) => execFileSync(requireProgram(program), args, { ...daemonUser, cwd: folder });
  asDaemon("mkdir", "postgres-socket", "redis");
  const [data, sockets] = ["/var/lib/postgresql/data", "/var/run/postgresql"].map((path) => pathOf("postgres", path));
  const { POSTGRES_USER: user, POSTGRES_HOST_AUTH_METHOD: method } = services.postgres.environment;
  asDaemon("initdb", "-D", data, "-U", user, "-A", method, "--no-sync");
  const redisArgs = services.redis.command.slice(1).map((word) => pathOf("redis", word));
  const daemons = await Promise.all([
    startDaemon("postgres", ["-D", data, "-h", "", "-k", sockets], folder, "ready to accept connections", "SIGQUIT"),
    startDaemon("redis-server", [...redisArgs, "--port", "0"], folder, "eady to accept connections"),
  ]);
  onTestFinished(async () => {
    for (const action of ["halt", "stop"]) await Promise.all(daemons.map((daemon) => daemon[action]()));
  });
  asDaemon("createdb", "-h", sockets, "-U", user, user);
  const names = ["CONDUCTOR_DATABASE_URL", "CONDUCTOR_REDIS_URL"];
  return Object.fromEntries(names.map((name) => [name, pathOf("api", services.api.environment[name])]));
}

describeWith(["initdb", "postgres", "createdb", "redis-server"], "the Compose file's commands", () => {
  test("start an API and a worker that report ready and finish a run", async () => {
    const [cluster, { env: local }, port] = await Promise.all([startBackends(), setUp(), freePort()]);
    const env = { ...local, ...cluster, CONDUCTOR_LOG: services.api.environment.CONDUCTOR_LOG };
    const onLoopback = ({ command }, free) =>
      command.map((word) => ({ "0.0.0.0": "127.0.0.1", 8000: free })[word] ?? word);
    startCli(onLoopback(services.worker, String(port)), env);
    const { call, until } = await startServe(onLoopback(services.api, "0").slice(1), env);
    await expect.poll(() => fetch(`http://127.0.0.1:${port}/ready`).then((reply) => reply.status, String)).toBe(200);
    expect((await call("GET", "/ready")).status).toBe(200);
    const uploads = [{ name: "notes.txt", content: btoa("Tidal turbines make power from the ebb and the flood.") }];
    await until((await call("POST", "/runs", { topic: TOPIC, uploads })).body.run_id, "complete");
  });
});
