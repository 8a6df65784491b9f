import { type Command, InvalidArgumentError } from "commander";
import { plural } from "../../text.ts";
import { seconds } from "../options.ts";
import { print, printJson } from "../output.ts";
import { withService } from "../session.ts";

interface PruneFlags {
  olderThan: number;
  dryRun?: boolean;
  json?: boolean;
}

export function addPruneCommand(program: Command): void {
  program
    .command("prune")
    .description("delete the runs that ended long ago. Unfinished and waiting runs are kept")
    .requiredOption("--older-than <age>", "such as 30d or 12h", age)
    .option("--dry-run", "only count them")
    .option("--json", "print the count as JSON")
    .action(({ olderThan, dryRun = false, json }: PruneFlags) =>
      withService(async (service) => {
        const runs = await service.prune(Date.now() - olderThan * 1000, dryRun);
        if (json) printJson({ runs, deleted: !dryRun });
        else print(`${dryRun ? "Would delete" : "Deleted"} ${plural(runs, "run")}.`);
      }),
    );
}

/** A bare 30 would mean seconds, and delete what 30 days was meant to keep. */
function age(text: string): number {
  if (!/[smhd]$/.test(text)) throw new InvalidArgumentError("Give it with a unit, such as 30d or 12h.");
  return seconds(text);
}
