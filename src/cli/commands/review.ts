import type { Command } from "commander";
import { limitsOf, type RunFlags, withRunOptions } from "../options.ts";
import { print, printJson } from "../output.ts";
import { withRun, withService } from "../session.ts";
import { readTextFile } from "./build.ts";

interface ReviewFlags extends RunFlags {
  repo?: string;
  brief?: string;
  yes?: boolean;
  post?: boolean;
}

export function addReviewCommands(program: Command): void {
  const command = program
    .command("review")
    .description("check a branch; a finding blocks only with a proof that was run; exit 0 only on a pass")
    .argument("[range]", "BASE..HEAD (default: this branch and its uncommitted changes, against where it came from)")
    .option("--repo <dir>", "a git repository (default: this one)")
    .option("--brief <file>", "what the change should do, as Markdown (default: its commit messages)")
    .option("-y, --yes", "take the recommended recipe, and install dependencies that the branch changes")
    .option("--post", "post the result to the branch's open pull request")
    .option("-o, --output <file>", "write the result as .md or .json");
  withRunOptions(command).action(async (range: string | undefined, flags: ReviewFlags) => {
    const brief = flags.brief === undefined ? undefined : await readTextFile(flags.brief);
    const request = { ...flags, ...limitsOf(flags), range, brief };
    await withRun(flags, (service, placement) => service.review(request, placement));
  });

  program
    .command("post")
    .description("post a finished review to its pull request")
    .argument("<run>", "the review's id")
    .option("--json", "print the comment's address as JSON")
    .action((id: string, { json }: { json?: boolean }) =>
      withService(async (service) => {
        const url = await service.postReview(id);
        if (json) printJson({ url });
        else print(url);
      }),
    );
}
