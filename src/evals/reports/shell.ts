// A corpus as an agent with a shell sees it: read-only, offline, and with nothing else of the machine.
import { mkdirSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { defineTool, type Tool } from "../../agents/types.ts";
import { addToGroup } from "../../lists.ts";
import { runFolder } from "../../service/control.ts";
import type { Settings } from "../../settings.ts";
import { plural } from "../../text.ts";
import { runSandboxed } from "../../workspace/sandbox/sandbox.ts";

const COMMAND_SECONDS = 600;
/** Unsorted, ripgrep prints its files in another order each time, and no request could be replayed. */
const PRELUDE = 'exec 2>&1 </dev/null; echo --sort=path >"$RIPGREP_CONFIG_PATH"';
const MOST_LINES_IN_MAP = 100;

/** `owner` names the agent's scratch folder, which lies among the run's files so that it outlasts a resume. */
export function shellOver(corpus: string, owner: string, settings: Settings): Tool {
  return defineTool({
    name: "Bash",
    description:
      "Runs a bash command in the folder of documents, which is read-only. There is no network. It has the system's " +
      "programs, such as grep, rg, sed, awk, python3 and pdftotext (`-layout` keeps tables, `-f N -l N` picks pages, " +
      "and a form feed ends each page). Only files in $TMPDIR last from one call to the next. Calls run in order, " +
      "and each shows up to 30,000 characters.",
    input: z.object({ command: z.string() }),
    async execute({ command }, run) {
      const scratch = join(runFolder(settings, run.id), "scratch", owner);
      mkdirSync(scratch, { recursive: true });
      const { output, exitCode, timedOut } = await runSandboxed(
        {
          command: ["bash", "-c", `${PRELUDE}; ${command}`],
          cwd: corpus,
          env: { TMPDIR: scratch, RIPGREP_CONFIG_PATH: join(scratch, ".ripgreprc"), PYTHONHASHSEED: "0" },
          read: [corpus],
          write: [scratch],
          signal: run.signal,
        },
        { timeoutSeconds: COMMAND_SECONDS },
      );
      const ending = timedOut ? `\n[Stopped after ${COMMAND_SECONDS} s]` : exitCode ? `\n[Exit code ${exitCode}]` : "";
      return output.replaceAll(scratch, "$TMPDIR").replaceAll(corpus, ".") + ending || "[No output]";
    },
  });
}

/** The files' names or, where they are many, their number in each folder. It saves an agent its first turn. */
export function folderMap(corpus: string): string {
  const files = readdirSync(corpus, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(corpus, join(entry.parentPath, entry.name)))
    .sort();
  const folders = new Map<string, string[]>();
  for (const file of files) addToGroup(folders, dirname(file), file);
  const counts = [...folders].map(([name, all]) => `${name}/ has ${plural(all.length, "file")}, such as ${all[0]}`);
  const lines = files.length <= MOST_LINES_IN_MAP ? files : counts;
  const rest =
    lines.length > MOST_LINES_IN_MAP ? [`and ${plural(lines.length - MOST_LINES_IN_MAP, "folder")} more`] : [];
  return asData("folder", [...lines.slice(0, MOST_LINES_IN_MAP), ...rest].join("\n"));
}
