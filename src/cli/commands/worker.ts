import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { type Command, Option } from "commander";
import type { Service } from "../../service.ts";
import { wholeNumber } from "../options.ts";
import { stopSignal, withService } from "../session.ts";

const IDLE_SECONDS = 10;

export function concurrencyOption(): Option {
  return new Option("--concurrency <count>", "how many runs to hold at once")
    .argParser(wholeNumber(1, 10_000))
    .default(50);
}

/**
 * On a large machine V8 lets garbage pile up to several times the live heap, and a worker shares its machine. But the
 * heap of a few runs is small, and collecting it as often would take a quarter of the processor time.
 */
function keepHeapSmall(service: Service): void {
  const percent = () => Math.round(Math.max(30, 3000 / Math.max(10, service.heldRuns())));
  setInterval(() => setFlagsFromString(`--heap-growing-percent=${percent()}`), 1000).unref();
}

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("work on queued runs, and finish those whose worker died")
    .addOption(concurrencyOption())
    .option("--port <number>", "answer /health and /ready on this loopback port", wholeNumber(0, 65_535))
    .option("--until-idle", `exit after ${IDLE_SECONDS} s with nothing to do`)
    .action((flags: { concurrency: number; port?: number; untilIdle?: boolean }) =>
      withService(async (service) => {
        keepHeapSmall(service);
        const stopped = stopSignal();
        await service.startWorker({ concurrency: flags.concurrency });
        if (flags.port !== undefined) await serveHealth(service, flags.port);
        service.log("info", "The worker is ready.");
        await Promise.race([stopped, ...(flags.untilIdle ? [untilIdle(service)] : [])]);
      }),
    );
}

async function serveHealth(service: Service, port: number): Promise<void> {
  const { listenForHealth } = await import("../../api/server.ts");
  service.log("info", `The worker's health is at ${(await listenForHealth(service, port)).url}/ready`);
}

async function untilIdle(service: Service): Promise<void> {
  for (let idle = 0; idle < IDLE_SECONDS; idle = service.heldRuns() > 0 ? 0 : idle + 1) await sleep(1000);
  await service.retireWorker();
  while (service.heldRuns() > 0) await sleep(1000);
}
