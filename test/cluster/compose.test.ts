import { readFileSync } from "node:fs";
import { validate } from "dockerfile-utils";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/package.ts";
import { setUp, TOPIC } from "../cli/setup.ts";
import { startCli } from "../support/cli.ts";
import { freePort } from "../support/loopback.ts";
import { startServe } from "../support/serve.ts";
import { describeCluster } from "./modes.ts";

const read = (name) => readFileSync(packagePath(name), "utf8");
const { services, networks } = parse(read("docker-compose.yml"), { merge: true });

test("the image is valid and not root, and only the API is published", () => {
  expect(validate(read("Dockerfile"))).toEqual([]);
  expect(read("Dockerfile")).toMatch(/^USER node$/m);
  expect(Object.keys(services).filter((name) => services[name].ports)).toEqual(["api"]);
  for (const name of ["postgres", "redis"]) {
    expect(services[name].networks.map((net) => networks[net].internal)).toEqual([true]);
  }
  for (const service of Object.values(services)) expect(service.healthcheck.test[0]).toBe("CMD");
});

describeCluster("the Compose file's commands", (freshCluster) => {
  test("start an API and a worker that report ready and finish a run", async () => {
    const [{ env: cluster }, { env: local }, port] = await Promise.all([freshCluster(), setUp(), freePort()]);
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
