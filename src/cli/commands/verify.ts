import type { Command } from "commander";
import { collect, limitsOf, type RunFlags, withRunOptions } from "../options.ts";
import { withRun } from "../session.ts";

export function addVerifyCommand(program: Command): void {
  const command = program
    .command("verify")
    .description(
      "check each claim of a report against the sources it cites; exit 1 if one fails, 4 if none was checked",
    )
    .argument("<file>", "a report in Markdown, HTML, DOCX or PDF")
    .option("-o, --output <file>", "write the result as .md or .json, or the marked report as .html, .docx or .pdf")
    .option("--docs <path>", "a file or folder, beside the report's own, that it may cite; repeatable", collect);

  withRunOptions(command).action((file: string, flags: RunFlags & { docs?: string[] }) => {
    const request = { file, docs: flags.docs, ...limitsOf(flags) };
    return withRun(flags, (service, placement) => service.verify(request, placement));
  });
}
