import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { addressVariables, type CommandOptions, type Commands, MigrationFailure } from "./commands.ts";
import { startFront } from "./front.ts";
import { serversOf } from "./recipe/parts.ts";
import type { Recipe } from "./recipe/schema.ts";
import { listenOnFreePort } from "./sandbox/ports.ts";
import { type SandboxService, startService, waitUntilReady } from "./sandbox/sandbox.ts";
import { AppFailure, type RunningApp } from "./types.ts";

const READY_SECONDS = 300;
const SEED_SECONDS = 300;

export type StartedApp = Omit<RunningApp, "commit" | "addresses" | "stop">;

/**
 * Migrates, starts and seeds the app, and calls `onReady`. Resolves when the app has ended and its data is gone, which
 * happens at the latest when the workspace of `commands` closes.
 */
export async function serveApp(commands: Commands, recipe: Recipe, onReady: (app: StartedApp) => void): Promise<void> {
  const { seed } = recipe;
  const servers = await Promise.all(
    serversOf(recipe).map(async (part) => ({ ...part, serve: await listenOnFreePort() })),
  );
  const main = servers.at(-1);
  if (!main) throw new AppFailure("The recipe has no start command.");
  const routes = servers.flatMap(({ start, serve }) => (start.paths ?? []).map((path) => ({ path, port: serve.port })));
  const front = routes.length > 0 ? await startFront(routes, main.serve.port) : undefined;
  const port = front?.port ?? main.serve.port;
  const addresses = servers.map(({ name, serve }) => (name ? addressVariables(name, serve.port) : {}));
  const env = Object.assign({ PORT: String(port), HOST: "127.0.0.1" }, addressVariables("app", port), ...addresses);
  const ports = [...new Set([port, ...servers.map(({ serve }) => serve.port)])];

  const run = async (options: CommandOptions) => {
    const reach = [...(options.reach ?? []), ...ports];
    const services: SandboxService[] = [];
    const logs = () => commands.withoutRoot(services.map((service) => service.output()).join("\n"));
    try {
      for (const { name, folder, start, serve } of servers) {
        const own = {
          env: { ...options.env, PORT: String(serve.port) },
          reach: reach.filter((it) => it !== serve.port),
        };
        const service = await startService(commands.spec(start.command, { ...options, ...own, folder, serve }));
        services.push(service);
        await requireReady(
          service,
          name ? `part ${name}` : "app",
          `http://127.0.0.1:${serve.port}${start.readyPath}`,
          logs,
        );
      }
      if (seed) await runSeed(commands, seed.command, { ...options, reach });
      const isRunning = () => services.every((service) => service.isRunning());
      onReady({ url: env.APP_URL, accounts: seed?.accounts ?? [], signIn: seed?.signIn, logs, isRunning });
      await Promise.race(services.map(({ exited }) => exited));
    } finally {
      await Promise.all(services.map((service) => service.stop()));
    }
  };
  try {
    await commands.withDatabases({ env }, run);
  } catch (error) {
    commands.place.signal.throwIfAborted();
    throw error instanceof MigrationFailure ? new AppFailure(error.message) : error;
  } finally {
    front?.close();
    for (const { serve } of servers) serve.server.close();
  }
}

/** Any answer short of a server error will do: a sign-in page or a 404 comes from a running app. */
async function requireReady(service: SandboxService, name: string, url: string, logs: () => string): Promise<void> {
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
  throw new AppFailure(`The ${name} ${cause}. Its output:\n${logs().slice(-8000)}`);
}

async function runSeed(commands: Commands, command: string, options: CommandOptions): Promise<void> {
  const { exitCode, output } = await commands.run(command, options, { timeoutSeconds: SEED_SECONDS });
  if (exitCode !== 0) throw new AppFailure(`The recipe's seed command failed:\n${output.slice(-8000)}`);
}
