import { type Commands, MigrationFailure } from "./commands.ts";
import { GitFailure } from "./git/run.ts";
import type { CommandResult, ExecOptions } from "./types.ts";
import type { Worktree } from "./worktree.ts";

const COMMAND_SECONDS = 120;

/** Runs an agent's command. Whatever the agent did wrong comes back as output, so that it can try something else. */
export async function execute(
  worktree: Worktree,
  commands: Commands,
  command: string,
  options: ExecOptions,
): Promise<CommandResult> {
  if (command.includes("\0") || Buffer.byteLength(command) > 100_000) {
    return { exitCode: 126, output: "The command holds a NUL, or is longer than 100 kB.", timedOut: false };
  }
  const work = () => runWithDatabases(commands, command, options);
  if (options.readOnly) return worktree.reading(work);

  const before = await worktree.snapshot();
  const result = await worktree.writing(work);
  try {
    await worktree.snapshot();
    return result;
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    await worktree.moveTo(before);
    const output = `${result.output}\nIts changes cannot be recorded, and were undone. ${error.message}`;
    return { ...result, exitCode: result.exitCode || 1, output };
  }
}

async function runWithDatabases(commands: Commands, command: string, options: ExecOptions): Promise<CommandResult> {
  const { timeoutSeconds = COMMAND_SECONDS, ...access } = options;
  try {
    return await commands.withDatabases(access, (joined) => commands.run(command, joined, { timeoutSeconds }));
  } catch (error) {
    // The agent may be about to mend the migration, and needs its commands for that.
    if (!(error instanceof MigrationFailure)) throw error;
    const result = await commands.run(command, access, { timeoutSeconds });
    return { ...result, output: `${error.message}\nThe command ran with no database:\n${result.output}` };
  }
}
