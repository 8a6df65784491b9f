import type { Command } from "commander";
import type { ScopeFlags } from "../../api/scope.ts";
import { commandHint } from "../../package.ts";
import { collect, wholeNumber } from "../options.ts";
import { stopSignal, withService } from "../session.ts";
import { concurrencyOption } from "./worker.ts";

interface ServeFlags extends ScopeFlags {
  port: number;
  host: string;
  concurrency: number;
}

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("serve the web page and the HTTP API, with a worker")
    .option("--port <number>", "0 picks a free one", wholeNumber(0, 65_535), 8000)
    .option("--host <address>", "beyond loopback, every request needs an API key", "127.0.0.1")
    .option("--docs <path>", "documents for every run; repeatable. Without --search, nothing else is used", collect)
    .option("--search <list>", "search providers for every run")
    .option("--repo <dir>", "a repository that may be built; repeatable", collect)
    .option("--no-worker", "only accept runs, and leave the work to others")
    .option("--max-queue <count>", "refuse new runs while this many are pending", wholeNumber(1, 1e9), 10_000)
    .addOption(concurrencyOption())
    .action((flags: ServeFlags) =>
      withService(async (service) => {
        const [{ listen }, { openScope }, { withConsent }] = await Promise.all([
          import("../../api/server.ts"),
          import("../../api/scope.ts"),
          import("../consent.ts"),
        ]);
        const scope = await withConsent(() => openScope(flags, service.settings()));
        const server = await listen(service, scope, flags.port, flags.host);
        // The last server may have died between storing a run and announcing it.
        service.cluster?.dispatcher.wake();
        const stopped = stopSignal();
        if (flags.worker) await service.startWorker({ concurrency: flags.concurrency });
        const hasKeys = await service.keys.inUse();
        const needsToken = !hasKeys && !server.exposed && !(await recognisesOwner());
        const page = needsToken ? `${server.url}/#token=${server.token}` : server.url;
        service.log(
          "info",
          `Conductor is at ${page}${needsToken ? " " : ", "}and its API reference at ${server.url}/docs`,
        );
        if (needsToken) service.log("info", 'Programs send that token as "Authorization: Bearer TOKEN".');
        if (server.exposed && !hasKeys) {
          service.log("info", `It refuses every request until you make a key: ${commandHint("keys create NAME")}`);
        }
        await stopped;
        server.close();
      }),
    );
}

async function recognisesOwner(): Promise<boolean> {
  const { canTellConnections } = await import("../../api/connections.ts");
  // Under WSL the browser is in Windows, and its connections are relayed by another account.
  return !process.env.WSL_DISTRO_NAME && canTellConnections();
}
