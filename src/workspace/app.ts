import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { type CommandOptions, type Commands, MigrationFailure } from "./commands.ts";
import type { Recipe } from "./recipe/schema.ts";
import { listenOnFreePort } from "./sandbox/ports.ts";
import { type Service, startService, waitUntilReady } from "./sandbox/sandbox.ts";
import { AppFailure, type RunningApp } from "./types.ts";

const READY_SECONDS = 120;
const SEED_SECONDS = 300;

export type StartedApp = Omit<RunningApp, "commit" | "stop">;

/**
 * Migrates, starts and seeds the app, and calls `onReady`. Resolves when the app has ended and its data is gone, which
 * happens at the latest when the workspace of `commands` closes.
 */
export async function serveApp(commands: Commands, recipe: Recipe, onReady: (app: StartedApp) => void): Promise<void> {
  const { start, seed } = recipe;
  if (!start) throw new AppFailure("The recipe has no start command.");
  const serve = await listenOnFreePort();
  const url = `http://127.0.0.1:${serve.port}`;
  const env = { PORT: String(serve.port), HOST: "127.0.0.1", APP_URL: url };

  const run = async (options: CommandOptions) => {
    const service = await startService(commands.spec(start.command, { ...options, serve }));
    const logs = () => commands.withoutRoot(service.output());
    try {
      await requireReady(service, url + start.readyPath, logs);
      if (seed) await runSeed(commands, seed.command, { ...options, reach: [...(options.reach ?? []), serve.port] });
      onReady({ url, accounts: seed?.accounts ?? [], signIn: seed?.signIn, logs, isRunning: service.isRunning });
      await service.exited;
    } finally {
      await service.stop();
    }
  };
  try {
    await commands.withDatabases({ env }, run);
  } catch (error) {
    commands.place.signal.throwIfAborted();
    throw error instanceof MigrationFailure ? new AppFailure(error.message) : error;
  } finally {
    serve.server.close();
  }
}

/** Any answer short of a server error will do: a sign-in page or a 404 comes from a running app. */
async function requireReady(service: Service, url: string, logs: () => string): Promise<void> {
  let status: number | undefined;
  let serverErrors = 0;
  const isSettled = await waitUntilReady(service, READY_SECONDS, async () => {
    const request = get(url, { agent: false, signal: AbortSignal.timeout(30_000) });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    request.on("error", () => {}).destroy();
    status = response.statusCode ?? 500;
    // 502 to 504 mean "not yet". A lasting 500 is a fault, and waiting will not mend it.
    return status < 500 || (status === 500 && ++serverErrors >= 100);
  });
  if (isSettled && status !== 500) return;
  let cause = `did not answer on $PORT within ${READY_SECONDS} s`;
  if (status) cause = `answers ${new URL(url).pathname} with status ${status}`;
  if (!service.isRunning()) cause = `ended with exit code ${await service.exited} before it was ready`;
  throw new AppFailure(`The app ${cause}. Its output:\n${logs().slice(-8000)}`);
}

async function runSeed(commands: Commands, command: string, options: CommandOptions): Promise<void> {
  const { exitCode, output } = await commands.run(command, options, { timeoutSeconds: SEED_SECONDS });
  if (exitCode !== 0) throw new AppFailure(`The recipe's seed command failed:\n${output.slice(-8000)}`);
}
