import { z } from "zod";
import { defineTool, type Tool } from "../../agents/types.ts";
import type { Run } from "../../engine/types.ts";
import {
  type CommandResult,
  type ExecOptions,
  FileRefusal,
  type Files,
  type Workspace,
} from "../../workspace/types.ts";
import { holdsMask } from "./masks.ts";
import { withoutStores } from "./stores.ts";

const READ_ONLY = "The files are read-only, so a runner that keeps a cache among them may complain of that.";

export type Exec = (command: string, options: ExecOptions, run: Run) => Promise<CommandResult>;

/** A shell in the sandbox. The worktree is read-only unless `writes` is set. */
export function runTool(workspace: Workspace, { writes = false } = {}): Tool {
  const exec: Exec = (command, options) => {
    if (writes && holdsMask(command)) {
      throw new FileRefusal("A command would write the mask in place of the credential. Use Edit or Write.");
    }
    return workspace.exec(command, { ...options, readOnly: !writes });
  };
  return { ...bashTool(workspace.files, exec, writes ? "" : READ_ONLY), writes };
}

export function bashTool(files: Files, exec: Exec, aboutFiles: string): Tool {
  return defineTool({
    name: "Bash",
    description: (
      "Runs a shell command at the repository's root, in a sandbox with no network and no git history. " +
      `Each call gets new, empty databases, and its processes end with it. ${aboutFiles}`
    ).trim(),
    input: z.object({
      command: z.string().min(1),
      timeout_seconds: z.number().int().min(1).max(900).optional().describe("Default: 120."),
    }),
    async execute({ command, timeout_seconds }, run) {
      const options = { timeoutSeconds: timeout_seconds, signal: run.signal };
      const { exitCode, output, timedOut } = await exec(command, options, run);
      const ending = timedOut ? "Stopped: it ran out of time" : `Exit code ${exitCode}`;
      return `${await withoutStores(files, output.trimEnd())}\n[${ending}]`.trimStart();
    },
  });
}
