import type { Run } from "../engine/types.ts";
import { commandHint } from "../package.ts";
import { bullets, numbered, oneLine, paragraphs } from "../text.ts";
import { byCause } from "./checks/ranking.ts";
import type { BuildContext } from "./context.ts";
import { bodyOf, currentAnswer, fresh, latest, verdictIn } from "./document-versions.ts";
import type { CheckSummary, FeatureSummary } from "./documents.ts";
import { describeSpending } from "./estimate.ts";
import { describeNotes, fileNotes } from "./github/notes.ts";
import { proposeWork } from "./github/pull-request.ts";
import { readLedger } from "./ledger.ts";
import { describeTests, nameFinding, section, shortCommit } from "./render.ts";
import type { BuildState, BuildUpdate } from "./state.ts";
import { amendsFeature } from "./teams/types.ts";

const MOST_TESTS_NAMED = 20;

/** The build's last step. Code writes the summary from the documents, so it costs nothing and claims nothing new. */
export async function sumUp(run: Run, state: BuildState, build: BuildContext): Promise<BuildUpdate> {
  const { documents, move, branch, turns } = state;
  const answer = currentAnswer(documents);
  if (answer) {
    const summary = paragraphs(describeAnswer(answer), await closingSections(run, build));
    showSummary(run, summary);
    return { summary };
  }
  const { teams } = build.roster;
  const brief = bodyOf(documents, "brief");
  const feature = bodyOf(documents, "feature");
  const current = teams.flatMap((team) => {
    // A later amendment makes an earlier one's document stale, but its work is still in the commit.
    const document = amendsFeature(team) ? latest(documents, team.gives) : fresh(documents, teams, team.gives);
    return document ? { document, type: team.code.document } : [];
  });
  const verdicts = current.flatMap(({ document, type: { confidential } }) => {
    const verdict = verdictIn(document, teams);
    return verdict ? { team: document.team, confidential, ...verdict } : [];
  });
  const added = current.map(({ document, type }) => ({ ...document, ...type.inSummary?.(document.body) }));
  const stopReason = move.type === "stop" ? move.reason : "";
  // What the base has too is listed among the notes.
  const old = new Set((await readLedger(run, "notes")).map(({ title }) => title));
  const found = verdicts
    .flatMap(({ findings }) => findings)
    .filter(({ blocking, title }) => blocking || !old.has(title));
  const unfixed = byCause(found, state.sameCause).filter((it) => !stopReason.includes(nameFinding(it)));
  const goOn = `Continue with \`${commandHint(`build "WHAT TO DO NEXT" --from ${run.id}`)}\`.`;
  const wantsPullRequest = build.input.pr && move.type === "finish" && feature && branch;

  const summary = paragraphs(
    `# ${brief?.title ?? "Build"}`,
    move.type === "stop" && paragraphs(`**This build is not complete.** ${move.reason}`, goOn),
    wantsPullRequest && (await proposeWork(run, build, { branch, brief, feature, verdicts })),
    feature && describeFeature(feature, branch),
    section(
      "Checks",
      verdicts.map((verdict) => describeVerdict(verdict, state.waived)),
    ),
    section("Decided", [...added.flatMap(({ decided = [] }) => decided), ...(feature?.decisions ?? [])]),
    section("Assumed", [...(await readLedger(run, "assumptions")), ...(brief?.assumptions ?? [])]),
    section("Left open", [
      ...unfixed.map(nameFinding),
      ...(feature?.openPoints ?? []),
      ...(brief?.openQuestions ?? []),
    ]),
    ...added.map((it) => section(`From ${it.team}: ${it.kind}`, it.section)),
    await closingSections(run, build),
    section("Turns, and why each was taken", numbered(turns.map(({ team, reason }) => `**${team}**: ${reason}`))),
    feature && branch && howToTry(build.input.repo, branch, feature),
    branch && move.type === "finish" && howToMerge(run.id, build, branch),
  );
  showSummary(run, summary);
  return { summary };
}

export function describeAnswer(answer: string): string {
  const caveat = "This comes from reading the code. If something is missing, start a build that says what.";
  return paragraphs("# Nothing was built", answer, caveat);
}

/** How the summary of any run of teams ends: what they noticed, filed where that is allowed, and what they spent. */
export async function closingSections(
  run: Run,
  { input, settings }: Pick<BuildContext, "input" | "settings">,
): Promise<string> {
  const notes = await fileNotes(await readLedger(run, "notes"), input, settings, run.signal);
  const { caps, left, usage } = run.budget();
  return paragraphs(
    describeNotes(notes, run.id),
    section("Spent", describeSpending(usage, caps.seconds - left.seconds)),
  );
}

export function showSummary(run: Run, summary: string): void {
  run.show({ final_report: summary });
  run.attach({ name: "summary.md", mediaType: "text/markdown", content: Buffer.from(summary) });
}

function describeFeature(feature: FeatureSummary, branch?: string): string {
  const { summary, commit, changedFiles, tests } = feature;
  const where = `Commit ${shortCommit(commit)} on \`${branch}\`. Files changed: ${changedFiles.length}.`;
  const old = tests.failingAtStart.map((id) => `Already failing at the start: ${id}`);
  const named = [...tests.added.slice(0, MOST_TESTS_NAMED), ...old.slice(0, MOST_TESTS_NAMED)];
  return paragraphs(
    section("Built", paragraphs(summary, where)),
    section("Tests", paragraphs(describeTests(feature), bullets(named))),
  );
}

function describeVerdict({ team, verdict, commit, checks }: CheckSummary & { team: string }, waived: string[]): string {
  const lines = checks.map(({ name, status, detail }) => {
    const waiver = status === "inconclusive" && waived.includes(`${team}/${name}`) ? ", **waived by you**" : "";
    return `\n  - ${name}: ${status.replace("_", " ")}${waiver}. ${oneLine(detail)}`;
  });
  return `**${team}**: ${verdict} on ${shortCommit(commit)}${lines.join("")}`;
}

/** The recipe's databases, variables and seed exist only in the sandbox, so the branch is tried there. */
function howToTry(repo: string, branch: string, feature: FeatureSummary): string {
  const command = commandHint(`try ${branch} --repo ${quoted(repo)}`);
  const commands = feature.commands.start ? shell(`${command} --tests`, command) : shell(command);
  return section("Try it", paragraphs(commands, feature.howToTry));
}

/** In a folder that was empty, there is no branch to merge into. */
function howToMerge(id: string, { input: { repo, pr }, base }: BuildContext, branch: string): string {
  const commands = base ? [`git merge ${branch}`] : [`git switch ${branch}`, `git branch -m ${branch} main`];
  const orPropose = base && !pr && `Or open a pull request on GitHub with \`${commandHint(`pr ${id}`)}\`.`;
  return section("Merge it", paragraphs("After trying it:", shell(`cd ${quoted(repo)}`, ...commands), orPropose));
}

const quoted = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);
const shell = (...lines: (string | undefined)[]): string => ["```sh", ...lines.filter(Boolean), "```"].join("\n");
