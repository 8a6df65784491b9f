import { posix } from "node:path";
import { asData, trimMiddle } from "../../../agents/guard.ts";
import { uniqueBy } from "../../../lists.ts";
import { paragraphs } from "../../../text.ts";
import type { Finding } from "../../documents.ts";
import { failures } from "../../gates/tests.ts";
import { renderBrief, renderDesign, renderFinding, renderIdea, section } from "../../render.ts";
import { isSeedFile, maskedDiff, maskedFile } from "../../tools/masks.ts";
import { isGenerated, repositorySources, roomFor } from "../../tools/overview.ts";
import { requestWords } from "../briefing.ts";
import type { ChangePlan, EngineeringJob } from "./job.ts";

// The parts of a specialist's first message. Each look-up that they spare is a model round trip saved.

const DIFF_CHARACTERS = 120_000;
const SOURCE_CHARACTERS = { small: 20_000, larger: 60_000 };
const MOCKUP_CHARACTERS = 40_000;
const SEED_CHARACTERS = 6000;
const MOST_SEED_FILES = 3;

/** What was asked: the brief, the user's own words, the design, and any findings to fix. */
export function describeRequest(job: EngineeringJob): string {
  const { idea, design, feature } = job.documents;
  return paragraphs(
    renderBrief(job.brief),
    idea && section("The user's own words (the brief outranks them)", renderIdea(idea)),
    design && renderDesign(design),
    section("From the conductor", job.instruction),
    feature && section("Already built and committed", feature.summary),
    section("This job: fix these findings from QA and Security, and nothing else", describeRework(job.rework)),
  );
}

/** Testers often meet one fault by the same steps. Those steps and their evidence are given once. */
export function describeRework(rework: Finding[]): string {
  const findings = uniqueBy(rework, ({ id }) => id);
  const wayThere = ({ steps }: Finding) => steps.slice(0, -1).join("\n");
  const described = findings.map((finding) => {
    const first = findings.find((other) => wayThere(finding) && wayThere(other) === wayThere(finding)) ?? finding;
    const steps = [`Follow "${first.title}" up to its last step`, ...finding.steps.slice(-1)];
    const shown = first === finding ? finding : { ...finding, steps, evidence: withoutReply(finding.evidence) };
    return asData(`finding with id ${finding.id}`, renderFinding(shown));
  });
  return paragraphs(...described);
}

const withoutReply = (evidence: string) => evidence.split(/\n+ {4}(?:HTTP|Exit code) -?\d/, 1)[0] ?? "";

export function mockup(job: EngineeringJob): string {
  const html = job.documents.design?.html.slice(0, roomFor(job, MOCKUP_CHARACTERS));
  return section("Mockup", html && asData("mockup", html));
}

export function describeSuite({ recipe, start }: EngineeringJob): string {
  const failing = failures(start).map(({ id }) => id);
  // The rest of a recipe, such as its seed script, is for the running app.
  const { setup, test, parts, checks, env, databases, migrate, start: server } = recipe;
  const shown = JSON.stringify({ setup, test, parts, checks, env, databases, migrate, start: server });
  return paragraphs(
    section("How Conductor runs this project", asData("recipe", shown)),
    failing.length > 0 && section("Tests that already fail", asData("tests", failing.slice(0, 30).join("\n"))),
  );
}

/** The data that the app starts with: the files that the seed command names, then those that are named as seeds. */
export async function seededData({ recipe, workspace: { files } }: EngineeringJob): Promise<string> {
  const all = await files.list();
  const words = new Set(recipe.seed?.command.split(/\s+/).map((word) => posix.normalize(word)));
  const paths = new Set([...all.filter((path) => words.has(path)), ...all.filter(isSeedFile)]);
  const shown = [...paths].slice(0, MOST_SEED_FILES).map(async (path) => {
    const text = await maskedFile(files, path);
    return text && asData(path, trimMiddle(text, SEED_CHARACTERS));
  });
  const kept = Object.entries(recipe.files).filter(([name]) => recipe.seed?.command.includes(name));
  const scripts = kept.map(([name, text]) => asData(name, trimMiddle(text, SEED_CHARACTERS)));
  return section("The seeded data", paragraphs(recipe.seed?.command, ...scripts, ...(await Promise.all(shown))));
}

export async function sources(job: EngineeringJob, { files }: Pick<ChangePlan, "files">, more = ""): Promise<string> {
  const characters = job.brief.size === "small" ? SOURCE_CHARACTERS.small : SOURCE_CHARACTERS.larger;
  const about = paragraphs(requestWords(job), more);
  return section("Repository", await repositorySources(job, { wanted: files, about, characters }));
}

/** What the test author and the engineer both work from. The engineer may not edit tests, so it sees only their diff. */
export async function groundwork(job: EngineeringJob, plan: ChangePlan, { writesTests = false } = {}): Promise<string> {
  const changed = (await job.workspace.changedFiles(job.startTree, job.workspace.tree)).map(({ path }) => path);
  const files = [...changed, ...plan.files].filter((path) => writesTests || !job.isTest(path));
  const tests = writesTests ? [] : changed.filter(job.isTest);
  return paragraphs(
    describeRequest(job),
    section("Plan", plan.text),
    mockup(job),
    describeSuite(job),
    await sources(job, { files }, plan.text),
    tests.length > 0 && section("The new tests", asData("git", (await fittedDiff(job, job.startTree, tests)).shown)),
  );
}

/** As much of the diff as fits, and the changed files that it does not show whole. */
async function fittedDiff(job: EngineeringJob, from: string | null, only?: string[]) {
  const { workspace } = job;
  const changed = await workspace.changedFiles(from, workspace.tree);
  const readable = (only ?? changed.map(({ path }) => path)).filter((path) => !isGenerated(path));
  const patch = readable.length > 0 ? await workspace.diff(from, workspace.tree, readable) : "";
  const diff = await maskedDiff(workspace.files, readable, patch);
  const room = roomFor(job, DIFF_CHARACTERS);
  const cut = diff.length > room ? diff.slice(Math.max(0, diff.lastIndexOf("\ndiff --git ", room))) : "";
  return { changed, shown: diff.slice(0, room), cutFiles: readable.filter((path) => cut.includes(` b/${path}\n`)) };
}

export async function changes(job: EngineeringJob, from: string | null = job.startTree): Promise<string> {
  const { changed, shown, cutFiles } = await fittedDiff(job, from);
  return paragraphs(
    section("Changed files", asData("git", changed.map(({ path, status }) => `${status} ${path}`).join("\n"))),
    section("Diff", asData("git", shown)),
    cutFiles.length > 0 && `The diff is cut here. Before you finish, read: ${asData("git", cutFiles.join("\n"))}`,
  );
}

/** For the summary, since nothing makes a reviewer read what it was not shown. */
export async function describeUnshown(job: EngineeringJob): Promise<string[]> {
  const { cutFiles } = await fittedDiff(job, job.base);
  if (cutFiles.length === 0) return [];
  return [`The diff was too long to show the reviewers whole, so these may be unreviewed: ${cutFiles.join(", ")}.`];
}

/** The diff, and the code around it. A new file is whole in the diff already. */
export async function changesInContext(job: EngineeringJob, from: string | null = job.startTree) {
  const changed = await job.workspace.changedFiles(from, job.workspace.tree);
  const files = changed
    .filter(({ path, status }) => status === "modified" && !job.isTest(path))
    .map(({ path }) => path);
  const around = files.length > 0 && (await sources(job, { files }, (await fittedDiff(job, from, files)).shown));
  return paragraphs(await changes(job, from), around);
}
