// The set-up agent. It reads the project, tries commands and proposes; code proves each proposal before the user sees it.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { loadPrompts } from "../../agents/prompts.ts";
import { defineTool, type Tool } from "../../agents/types.ts";
import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import { recipeRefusal } from "../../workspace/databases.ts";
import { startsApp } from "../../workspace/recipe/parts.ts";
import { Recipe } from "../../workspace/recipe/schema.ts";
import { attachJson, readJson } from "../attachments.ts";
import { endOf } from "../gates/objections.ts";
import { tally } from "../gates/tests.ts";
import { runSpecialist } from "../specialists.ts";
import { type TeamContext, TeamStop } from "../teams/types.ts";
import { readTools } from "../tools/index.ts";
import { holdsMask } from "../tools/masks.ts";
import { bashTool, type Exec } from "../tools/run.ts";
import { keep, offer, type Proved, tellRefusal } from "./approval.ts";
import { firstMessage, type SetUpRequest } from "./briefing.ts";
import { hasProject, isClean, proveRecipe, trialWorktrees } from "./proof.ts";

/** The last recipe that the agent tried. It is kept with the run, so that its shell is the same after a resume. */
const DRAFT = "recipe-draft.json";
const NO_RECIPE = "Conductor found no recipe that runs this repository.";

const Proposal = z.object({
  recipe: Recipe.optional(),
  blockedBy: z
    .string()
    .optional()
    .describe("Only if no recipe can work on this machine: what the user must install or do."),
});
type Worktrees = ReturnType<typeof trialWorktrees>;

/** The agent works until code accepts its recipe and the user approves it. Throws `TeamStop` if it finds none. */
export async function workOutRecipe(context: TeamContext, first: SetUpRequest): Promise<Proved> {
  let request = first;
  for (let round = 1; ; round++) {
    const inRound = { ...context, run: context.run.child(`round-${round}`) };
    const proved = await inRound.run.step("agent", (run) => propose({ ...context, run }, request), {
      kind: "node",
      label: "Setting up the repository",
    });
    const app = startsApp(proved.recipe) ? " The app started." : "";
    const seen = (await hasProject(context.workspace))
      ? `It was tried in a new worktree. Tests: ${tally(proved.baseline)}.${app}`
      : undefined;
    const changes = await offer(inRound, proved.recipe, seen);
    if (!changes) return keep(inRound, proved);
    request = { recipe: proved.recipe, wishes: paragraphs(request.wishes, changes) };
  }
}

async function propose(context: TeamContext, request: SetUpRequest): Promise<Proved> {
  const { run, workspace, settings } = context;
  const worktrees = trialWorktrees(workspace);

  /** Code lists the assets that it saw, for the user to approve. The second proof comes from the journal. */
  async function prove(proposed: Recipe) {
    const worktree = worktrees.fresh(proposed);
    const { assets = [] } = await proveRecipe(context, proposed, worktree);
    const listed = Recipe.safeParse({ ...proposed, assets: [...new Set([...proposed.assets, ...assets])] });
    const recipe = listed.data ?? proposed;
    return { recipe, ...(await proveRecipe(context, recipe, worktree)) };
  }

  async function objectTo({ recipe, blockedBy }: z.infer<typeof Proposal>, step: Run): Promise<string | undefined> {
    if (!recipe) return blockedBy ? undefined : "Give a recipe.";
    if (holdsMask(JSON.stringify(recipe))) return "A mask is no usable value. Make one up, or leave it out.";
    const refusal = recipeRefusal(recipe);
    if (refusal) return refusal;
    attachJson(step, DRAFT, recipe);
    const proof = await prove(recipe);
    if (isClean(proof)) return undefined;
    const objections = [...proof.failures, ...proof.gaps];
    await tellRefusal(step, "The recipe is not accepted yet.", objections[0]);
    const tests = proof.baseline.tests.length > 0 ? ` Tests: ${tally(proof.baseline)}.` : "";
    return paragraphs(
      `Conductor tried the recipe in a new worktree.${tests} Only these points stand against it.`,
      ...objections.map((objection) => asData("objection", objection)),
    );
  }

  // Design, QA or Security, run alone, may be the one that needs a recipe.
  const isOwnTeam = context.team.name === "engineering";
  const team = isOwnTeam
    ? context.team
    : { ...context.team, name: "engineering", specialists: loadPrompts("engineering", settings) };
  try {
    const task = await run.step("task", (step) => {
      if (request.recipe) attachJson(step, DRAFT, request.recipe);
      return firstMessage(context, request);
    });
    const tools = [...readTools(workspace), installTool(worktrees), shellTool(context, worktrees)];
    const outcome = await runSpecialist(
      { ...context, team },
      { specialist: "set-up", task, tools, result: Proposal, check: objectTo },
    );
    const recipe = outcome.ok ? outcome.value.recipe : await readJson<Recipe>(run, DRAFT);
    if (outcome.ok && !recipe) throw new TeamStop(paragraphs(NO_RECIPE, outcome.value.blockedBy));
    const proof = recipe && !recipeRefusal(recipe) ? await prove(recipe) : undefined;
    if (outcome.ok && proof) return { recipe: proof.recipe, baseline: proof.baseline };
    const cause = proof?.failures[0] ?? proof?.gaps[0] ?? (recipe && recipeRefusal(recipe));
    throw new TeamStop(paragraphs(NO_RECIPE, !outcome.ok && outcome.reason, cause));
  } finally {
    await worktrees.close();
  }
}

function installTool(worktrees: Worktrees): Tool {
  const { setup, env, databases } = Recipe.shape;
  return defineTool({
    name: "Install",
    description:
      "Runs set-up commands with access to the package registries, so that Bash can use what they install. Not needed after a refused `finish`: Bash then has that recipe's set-up.",
    input: z.object({ setup, env, databases }),
    subject: ({ setup }) => setup.join(" && "),
    async execute(input, step) {
      const recipe = Recipe.parse({ ...input, test: { command: "sh", format: "tap" } });
      const refusal = recipeRefusal(recipe);
      if (refusal) throw new Error(refusal);
      attachJson(step, DRAFT, recipe);
      const { ok, output } = await (await worktrees.withRecipe(recipe)).setUp();
      return `${endOf(output)}\n[Set-up ${ok ? "succeeded" : "failed"}]`;
    },
  });
}

function shellTool({ workspace }: TeamContext, worktrees: Worktrees): Tool {
  const exec: Exec = async (command, options, step) => {
    const copy = await worktrees.withRecipe(await readJson<Recipe>(step, DRAFT));
    return copy.exec(command, options);
  };
  return bashTool(
    workspace.files,
    exec,
    "It has the set-up, variables, files and migration of your last `Install` or `finish`. What it writes may not last.",
  );
}
