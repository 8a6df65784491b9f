import { type Command, Option } from "commander";
import { ARMS } from "../../evals/arms.ts";
import { SUITE_NAMES } from "../../evals/types.ts";
import { listSetting } from "../../settings.ts";
import type { EvalFlags } from "../evaluation.ts";
import { collect, wholeNumber, withCapOptions } from "../options.ts";
import { withService } from "../session.ts";

const actions = () => import("../evaluation.ts");
const list = (text: string, earlier: string[] = []): string[] => [...earlier, ...listSetting(text)];
const dataOption = () => new Option("--data <folder>", "a data set of JSON Lines files (default: the built-in set)");

function withResultOptions(command: Command): Command {
  return command
    .option("-o, --output <file>", "also write the result as .json or .html; repeatable", collect)
    .option("--json", "print the result as JSON");
}

function withScoringOptions(command: Command): Command {
  command
    .addOption(dataOption())
    .option("--corpus <folder>", "a folder of real files to research (default: the data set's own corpus)")
    .option("--ids <list>", "only these cases", list)
    .option("--reports <folder>", "save each report there as Markdown, beside the judge's reasons")
    .option("--judge <name>", "the judge's model (default: CONDUCTOR_JUDGE_MODEL), or none");
  return withResultOptions(withCapOptions(command));
}

export function addEvalCommand(program: Command): void {
  const command = program.command("eval").description("score each component, and compare with simpler baselines");

  withScoringOptions(command.command("run", { isDefault: true }))
    .description("run the suites and score them; offline unless --model or --judge is given (the default command)")
    .option("--model [name]", "the model to evaluate; with no name, the configured one")
    .option("--suite <list>", SUITE_NAMES.join(", "), list)
    .option("--arms <list>", Object.keys(ARMS).join(", "), list)
    .option("--cases <count>", "at most this many cases in each suite, evenly spaced", wholeNumber(1, 1_000_000))
    .option("--words <count>", "the length of each report", wholeNumber(50, 10_000))
    .addOption(new Option("--depth <depth>", "how far research goes").choices(["quick", "standard", "deep"]))
    .allowExcessArguments(false)
    .action((flags: EvalFlags) => withService(async (service) => (await actions()).runEvaluation(service, flags)));

  withScoringOptions(command.command("score"))
    .description("score stored runs: evaluations, research, builds, or QA and Security against planted faults")
    .argument("<ids...>", "the runs")
    .option("--task <name>", "the task whose hidden tests score a build (default: the one with the build's idea)")
    .action((ids: string[], flags: EvalFlags) =>
      withService(async (service) => (await actions()).scoreRuns(service, ids, flags)),
    );

  withResultOptions(command.command("show"))
    .description("show a result, or join several into one")
    .argument("<results...>", "JSON files, or ids of scoring runs")
    .action((sources: string[], flags: EvalFlags) =>
      withService(async (service) => (await actions()).showResults(service, sources, flags)),
    );

  command
    .command("compare")
    .description("compare two results case by case; exit 1 on a regression")
    .argument("<before>", "a JSON file, or the id of a scoring run")
    .argument("<after>", "the same")
    .option("--strict", "count any fall, and any missing score, not only a fall beyond chance")
    .option("--json", "print the comparison as JSON")
    .action((before: string, after: string, flags: EvalFlags) =>
      withService(async (service) => (await actions()).compare(service, before, after, flags)),
    );

  command
    .command("prepare")
    .description("copy a build task's project into a new repository, and print its idea")
    .argument("<task>", "such as timespan")
    .argument("<folder>", "a folder that does not exist yet")
    .addOption(dataOption())
    .action(async (task: string, folder: string, flags: EvalFlags) =>
      (await actions()).prepareTask(task, folder, flags),
    );
}
