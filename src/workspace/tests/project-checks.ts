import { type CommandOptions, type Commands, MigrationFailure } from "../commands.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { CheckRun, ExecOptions } from "../types.ts";

const CHECK_SECONDS = 900;

/** Runs the project's own lint, type and format checks, one after the other. */
export async function runProjectChecks(
  commands: Commands,
  { checks }: Recipe,
  options: ExecOptions,
): Promise<CheckRun[]> {
  const runAll = async (joined: CommandOptions) => {
    const runs: CheckRun[] = [];
    const limits = { timeoutSeconds: options.timeoutSeconds ?? CHECK_SECONDS };
    for (const check of checks) {
      runs.push({ ...check, ...(await commands.run(check.command, { ...joined, folder: check.folder }, limits)) });
    }
    return runs;
  };
  return commands.withDatabases({ signal: options.signal }, runAll).catch((error: unknown) => {
    if (!(error instanceof MigrationFailure)) throw error;
    return checks.map((check) => ({ ...check, ...error.result, output: error.message }));
  });
}
