// Whether a tester's commands ran the library or program at all. Its word counts for nothing, and nor does `echo`.
import type { CheckContext } from "./check.ts";
import type { TesterLog } from "./tester-log.ts";

/** A command shows nothing about a repository if it gives the same result away from it. */
export const inEmptyFolder = (command: string): string => `cd "$(mktemp -d)"; ${command}`;

export async function whyProgramNotRun({ run, app }: CheckContext, log: TesterLog): Promise<string | undefined> {
  const commands = log.steps.flatMap(({ step, outcome }) =>
    step.do === "command" && outcome === "done" ? step.command : [],
  );
  const runsProgram = (command: string) =>
    app.withSession(async ({ parts }) => {
      const [here, elsewhere] = [await parts.exec(command), await parts.exec(inEmptyFolder(command))];
      return here.exitCode !== elsewhere.exitCode || here.output !== elsewhere.output;
    });
  for (const command of new Set(commands)) {
    if (await run.step("runs-program", () => runsProgram(command), { kind: "tool", input: command })) return undefined;
  }
  if (commands.length === 0) return "It never ran the program.";
  return "It never ran the program: each command gives the same result in an empty folder. Run it by its path in the repository.";
}
