import { startsApp } from "../../workspace/recipe/parts.ts";
import { assertAuthorised } from "../../workspace/targets.ts";
import type { FeatureSummary } from "../documents.ts";
import { approvedRecipe, prepareRecipe } from "../recipe/recipe.ts";
import { renderBrief } from "../render.ts";
import { type TeamContext, TeamStop } from "../teams/types.ts";
import { pathsNamedIn } from "./routes.ts";

/** What a team judges. */
export interface Subject {
  /** For a target, which has no commit, its origin. */
  commit: string;
  /** The commit before the change. Null when there is none, so that every problem counts. */
  base: string | null;
  /** An authorised URL, tested in place of an app that Conductor starts. */
  target?: string;
  surface: FeatureSummary["surface"];
  /** The routes that the change added or altered. Empty when the whole app is judged. */
  routes: string[];
  /** The paths that the brief spells out. They are looked at first. */
  named?: string[];
  /** The recipe starts an app, whatever `surface` says. */
  hasApp?: boolean;
}

const MOST_NAMED = 3;
const PAGE_FILE = /^(?!(docs?|tests?)\/).*\.(s?css|html|[jt]sx|vue|svelte|erb|ejs|hbs|njk|jinja2?)$/i;

export const isPageFile = (path: string): boolean => PAGE_FILE.test(path);

/** Before any turn. A target needs no recipe. */
export async function prepareSubject(context: TeamContext): Promise<void> {
  if (!context.input.target) await prepareRecipe(context);
}

/** The feature's commit in a build. For a team alone: the target, or else the repository as it is. */
export async function subjectOf(context: TeamContext): Promise<Subject> {
  const { input, documents, base, settings } = context;
  const { feature, brief } = documents;
  const { target } = input;
  const routes = feature?.routes ?? [];
  const named = brief ? pathsNamedIn(renderBrief(brief)).slice(0, MOST_NAMED) : [];
  if (target) return { commit: assertAuthorised(target, settings), base: null, target, surface: "web", routes, named };
  const commit = feature?.commit ?? base;
  if (!commit) throw new TeamStop("The repository has no commit to check.");
  const hasApp = startsApp((await approvedRecipe(context)).recipe);
  if (!feature) return { commit, base: null, surface: hasApp ? "web" : "cli", routes, named };

  // The surface is a model's word. It must not excuse an app with pages or routes from their checks.
  let { surface } = feature;
  const changesPages = feature.changedFiles.some(isPageFile);
  if (hasApp && (brief?.hasInterface || changesPages)) surface = "web";
  else if (hasApp && routes.length > 0 && surface !== "web") surface = "api";
  return { commit, base: baseOf(context), surface, routes, named, hasApp };
}

/** With `--from`, a run starts at the feature's own commit. Compared with that, every problem would be an old one. */
export function baseOf({ documents: { feature }, base }: TeamContext): string | null {
  return feature?.base ?? (feature && feature.commit !== base ? base : null);
}

export const isServed = ({ surface }: Subject): boolean => surface === "web" || surface === "api";
