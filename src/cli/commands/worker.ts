import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import { messageOf } from "../../errors.ts";
import type { Service } from "../../service.ts";
import { wholeNumber } from "../options.ts";
import { note } from "../output.ts";
import { stopSignal, withService } from "../session.ts";

const IDLE_SECONDS = 10;

export function concurrencyOption(): Option {
  return new Option("--concurrency <count>", "how many runs to hold at once")
    .argParser(wholeNumber(1, 10_000))
    .default(50);
}

export function startWorker(service: Service, concurrency: number): Promise<void> {
  const onError = (error: unknown, runId?: string): void =>
    note(`${runId ? `Run ${runId}` : "Worker"}: ${messageOf(error)}`);
  return service.startWorker({ concurrency, onError });
}

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("work on queued runs, and finish those whose worker died")
    .addOption(concurrencyOption())
    .option("--until-idle", `exit after ${IDLE_SECONDS} s with nothing to do`)
    .action((flags: { concurrency: number; untilIdle?: boolean }) =>
      withService(async (service) => {
        const stopped = stopSignal();
        await startWorker(service, flags.concurrency);
        note("The worker is ready.");
        await Promise.race([stopped, ...(flags.untilIdle ? [untilIdle(service)] : [])]);
      }),
    );
}

async function untilIdle(service: Service): Promise<void> {
  for (let idle = 0; idle < IDLE_SECONDS; idle = service.heldRuns() > 0 ? 0 : idle + 1) await sleep(1000);
  await service.retireWorker();
  while (service.heldRuns() > 0) await sleep(1000);
}
