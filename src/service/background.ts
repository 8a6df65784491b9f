import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../package.ts";
import type { Service } from "../service.ts";

/**
 * Starts a worker that outlives this process, unless one is alive. It exits by itself once idle. A cluster's workers
 * are its operator's to start: one started here would take the whole team's runs.
 */
export async function ensureWorker(service: Service): Promise<void> {
  if (service.cluster || (await service.hasWorker())) return;
  const home = service.settings().CONDUCTOR_HOME;
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const log = openSync(join(home, "worker.log"), "a", 0o600);
  const worker = spawn(process.execPath, [packagePath("bin/conductor.js"), "worker", "--until-idle"], {
    cwd: home,
    env: { ...process.env, CONDUCTOR_HOME: home },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", log, log],
  });
  await once(worker, "spawn");
  worker.unref();
  closeSync(log);
}
