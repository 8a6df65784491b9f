import type { Command } from "commander";
import { collect, wholeNumber } from "../options.ts";
import { note } from "../output.ts";
import { stopSignal, withService } from "../session.ts";
import { concurrencyOption, startWorker } from "./worker.ts";

interface ServeFlags {
  port: number;
  docs?: string[];
  repo?: string[];
  search?: string;
  worker: boolean;
  concurrency: number;
}

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("serve the web page and the HTTP API, with a worker")
    .option("--port <number>", "0 picks a free one", wholeNumber(0, 65_535), 8000)
    .option("--docs <path>", "documents for every run; repeatable. Without --search, nothing else is used", collect)
    .option("--search <list>", "search providers for every run")
    .option("--repo <dir>", "a repository that may be built; repeatable", collect)
    .option("--no-worker", "only accept runs, and leave the work to others")
    .addOption(concurrencyOption())
    .action((flags: ServeFlags) =>
      withService(async (service) => {
        const [{ listen }, { openScope }, { withConsent }] = await Promise.all([
          import("../../api/server.ts"),
          import("../../api/scope.ts"),
          import("../consent.ts"),
        ]);
        const scope = await withConsent(() => openScope(flags, service.settings()));
        const server = await listen(service, scope, flags.port);
        const stopped = stopSignal();
        if (flags.worker) await startWorker(service, flags.concurrency);
        note(`Conductor is at ${server.url}, and its API reference at ${server.url}/docs`);
        await stopped;
        server.close();
      }),
    );
}
