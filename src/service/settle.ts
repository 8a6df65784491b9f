import { setTimeout as sleep } from "node:timers/promises";
import { ACTIVE } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import type { Service } from "../service.ts";

const TAKEOVER_RETRY_MS = 300;

/**
 * Works on a run in this process until it ends or waits. If another worker holds the run this only waits, and takes
 * over should that worker die.
 */
export async function workUntilSettled(service: Service, id: string, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted && ACTIVE.includes((await service.get(id)).status)) {
    const attempt = await service.work(id);
    if (attempt.outcome === "refused") throw new UsageError(attempt.reason);
    if (attempt.outcome === "unavailable") await sleep(TAKEOVER_RETRY_MS);
  }
}
