import { type Command, Option } from "commander";
import { loadSettings } from "../../settings.ts";
import { limitsOf, type RunFlags, withRunOptions } from "../options.ts";
import { note, print } from "../output.ts";
import { stopSignal, withRun } from "../session.ts";

const repoOption = () => new Option("--repo <dir>", "a git repository (default: this one)");

export function addRecipeCommands(program: Command): void {
  const recipe = program
    .command("recipe")
    .description("work out how to install, test and start a repository, and save that for its builds")
    .addOption(repoOption())
    .option("-y, --yes", "agree to set-up, and take the recipe that it finds");
  withRunOptions(recipe).action((flags: RunFlags & { repo?: string; yes?: boolean }) =>
    withRun(flags, (service, placement) => service.recipe({ ...flags, ...limitsOf(flags) }, placement)),
  );

  program
    .command("try")
    .description("start a branch's app with the saved recipe, in the sandbox; with no app, run its tests")
    .argument("[branch]", "default: the one that is checked out")
    .addOption(repoOption())
    .option("--tests", "run the tests, though there is an app")
    .action(tryBranch);
}

async function tryBranch(branch: string | undefined, flags: { repo?: string; tests?: boolean }): Promise<void> {
  const [{ withSavedRecipe }, { startsApp }, { tally }] = await Promise.all([
    import("../../workspace/recipe/try.ts"),
    import("../../workspace/recipe/parts.ts"),
    import("../../build/gates/tests.ts"),
  ]);
  const stopped = stopSignal();
  await withSavedRecipe(flags.repo ?? ".", branch, loadSettings(), async (workspace, recipe) => {
    note("Setting up, in a sandbox. Stop with Ctrl-C.", "dim");
    const test = async () => {
      const result = await workspace.runTests();
      print(`${result.output.trim()}\n\nTests: ${tally(result)}`);
      process.exitCode = result.outcome === "passed" ? 0 : 1;
    };
    const serve = async () => {
      const { url, accounts } = await workspace.startApp(workspace.tree);
      print([url, ...accounts.map(({ username, password }) => `Sign in as ${username} with ${password}`)].join("\n"));
      await stopped;
    };
    await Promise.race([flags.tests || !startsApp(recipe) ? test() : serve(), stopped]);
  });
}
