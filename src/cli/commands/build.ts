import { readFile, stat } from "node:fs/promises";
import type { Command } from "commander";
import { messageOf, UsageError } from "../../errors.ts";
import type { BuildRequest } from "../../service/requests.ts";
import { limitsOf, type RunFlags, wholeNumber, withRunOptions } from "../options.ts";
import { note, print, printJson } from "../output.ts";
import { withRun, withService } from "../session.ts";

const MOST_FILE_BYTES = 1_000_000;

export interface BuildFlags extends RunFlags {
  repo?: string;
  from?: string;
  brief?: string;
  yes?: boolean;
  pr?: boolean;
  search?: string;
}

export function addBuildCommand(program: Command): void {
  const command = program
    .command("build")
    .description("turn a feature idea into a tested branch")
    .argument("[idea]", "what to build, in quotes; optional with a review as --from")
    .option("--findings <numbers>", "with a review as --from: the findings to mend, such as 1,3", numberList)
    .option("--pr", "push the branch and open a pull request once the build is complete");
  withBuildOptions(command).action((idea: string | undefined, flags: BuildFlags) => startBuild({ idea }, flags));

  program
    .command("pr")
    .description("push a complete build's branch and open its pull request")
    .argument("<run>", "the build's id")
    .option("--json", "print the result as JSON")
    .action((id: string, { json }: { json?: boolean }) =>
      withService(async (service) => {
        const opened = await service.openPullRequest(id);
        if (json) return printJson(opened);
        for (const warning of opened.warnings) note(warning);
        print(opened.url);
      }),
    );
}

const numberList = (text: string): number[] => text.split(/[\s,]+/).map(wholeNumber(1, 1000));

/** The flags that a build shares with a team run alone. */
export function withBuildOptions(command: Command): Command {
  command
    .option("--repo <dir>", "a git repository or an empty folder (default: this one)")
    .option("--from <run>", "continue from an earlier build's branch and documents, or mend a review's findings")
    .option("--brief <file>", "your own brief, as Markdown")
    .option("-y, --yes", "take the recommended brief, design and recipe; never waives a check")
    .option("--search <list>", "search providers for the questions that you approve");
  return withRunOptions(command);
}

export async function startBuild(request: BuildRequest, flags: BuildFlags): Promise<void> {
  const brief = flags.brief === undefined ? undefined : await readTextFile(flags.brief);
  const whole = { ...flags, ...limitsOf(flags), ...request, brief };
  await withRun(flags, (service, placement) => service.build(whole, placement));
}

export async function readTextFile(file: string): Promise<string> {
  const { decodeText } = await import("../../sources/read/decode.ts");
  try {
    if ((await stat(file)).size > MOST_FILE_BYTES) throw new Error("it is larger than 1 MB");
    const text = decodeText(await readFile(file));
    if (/[\uFFFD\0]/.test(text)) throw new Error("it is not UTF-8 text");
    return text.replace(/\r\n?/g, "\n");
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}.`);
  }
}
