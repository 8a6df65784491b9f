import { z } from "zod";
import { defineTool, type Tool } from "../../agents/types.ts";
import { FileRefusal, type Workspace } from "../../workspace/types.ts";
import { holdsMask } from "./masks.ts";

/** A shell in the sandbox. The worktree is read-only unless `writes` is set. */
export function runTool(workspace: Workspace, { writes = false } = {}): Tool {
  return defineTool({
    name: "Bash",
    description:
      "Runs a shell command at the repository's root, in a sandbox with no network and no git history. " +
      "Each call gets new, empty databases, and its processes end with it." +
      (writes ? "" : " The files are read-only."),
    input: z.object({
      command: z.string().min(1),
      timeout_seconds: z.number().int().min(1).max(900).optional().describe("Default: 120."),
    }),
    writes,
    async execute({ command, timeout_seconds }, run) {
      if (writes && holdsMask(command)) {
        throw new FileRefusal("A command would write the mask in place of the credential. Use Edit or Write.");
      }
      const options = { readOnly: !writes, timeoutSeconds: timeout_seconds, signal: run.signal };
      const { exitCode, output, timedOut } = await workspace.exec(command, options);
      const ending = timedOut ? "Stopped: it ran out of time" : `Exit code ${exitCode}`;
      return `${output.trimEnd()}\n[${ending}]`.trimStart();
    },
  });
}
