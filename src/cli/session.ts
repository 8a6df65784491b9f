import type { Placement } from "../engine/lifecycle.ts";
import { suspendOnlyBetweenLocks } from "../engine/suspension.ts";
import type { RunView } from "../service/view.ts";
import type { Service, ServiceOptions } from "../service.ts";
import type { RunFlags } from "./options.ts";

/** Opens the service for one command. The import is late so that `--help` loads none of it. */
export async function withService<T>(action: (service: Service) => Promise<T>, options?: ServiceOptions): Promise<T> {
  const [{ openService }, { EVAL_WORKFLOWS }] = await Promise.all([
    import("../service.ts"),
    import("../evals/register.ts"),
  ]);
  suspendOnlyBetweenLocks();
  const service = await openService({ workflows: EVAL_WORKFLOWS, ...options });
  try {
    return await action(service);
  } finally {
    await service.close();
  }
}

/** For a command that starts or continues one run, and follows it in the terminal. */
export function withRun(
  flags: RunFlags,
  queue: (service: Service, placement: Placement) => Promise<RunView>,
): Promise<void> {
  return withService(async (service) => {
    const { runInTerminal } = await import("./follow.ts");
    await runInTerminal(service, flags, (placement) => queue(service, placement));
  });
}

/** Resolves with the first signal that asks the process to stop. Later ones are ignored: npm forwards Ctrl-C twice. */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
}
