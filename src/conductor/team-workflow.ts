import type { Run, Workflow } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import type { Document } from "./documents.ts";
import type { TeamInput } from "./input.ts";
import { blocks, renderDocument } from "./render.ts";
import { latest, publish } from "./shelf.ts";
import { buildRefusal, cleanUp, onStage, preflight } from "./stage.ts";
import { earlierDocuments, findBase, type Start, userDocuments } from "./start.ts";
import { closingSections, showSummary } from "./summary.ts";
import { loadRoster, teamNamed } from "./teams/load.ts";
import { takeTurn } from "./turn.ts";
import { judges } from "./verdicts.ts";

/** One team alone, with the same gates as in a build. A verdict other than a pass fails the run. */
export const teamWorkflow: Workflow<TeamInput, { document?: Document }> = {
  kind: "team",
  version: 1,
  refusal: buildRefusal,
  cleanUp,
  async run(run, input, settings) {
    const start = await run.step("start", (step) => openTeam(step, input, settings));
    const team = teamNamed(start.roster, input.team);
    const instruction = input.from ? input.idea : "";
    const assignment = { team: team.name, reason: "You asked for this team.", instruction, rework: [] };

    const {
      documents = [],
      failures = [],
      branch,
    } = await onStage(run, input, settings, start, async (stage) => {
      await preflight(run, [team], start.documents, stage);
      return run.step(team.name, (step) => takeTurn(step, start.documents, assignment, stage), { kind: "node" });
    });
    const [document] = documents;
    await run.step("sum_up", async (step) => {
      const where = branch && `The work is on the branch \`${branch}\`. No other team has checked it.`;
      showSummary(
        step,
        blocks(
          document && renderDocument(document.body),
          where,
          ...failures,
          await closingSections(step, { input, settings }),
        ),
      );
    });

    if (failures.length > 0) throw new Error(failures.join("\n\n"));
    const verdict = document && "verdict" in document.body ? document.body.verdict : "pass";
    if (verdict !== "pass") throw new Error(`The verdict of ${team.name} is ${verdict}.`);
    return { document };
  },
};

async function openTeam(run: Run, input: TeamInput, settings: Settings): Promise<Start> {
  const roster = loadRoster(settings);
  const team = teamNamed(roster, input.team);
  const earlier = await earlierDocuments(run, input, roster);
  // Alone, a team that takes a brief reads its input as one.
  const asBrief = team.takes.includes("brief") && !latest(earlier, "brief") ? input.idea : undefined;
  const own = userDocuments({ idea: input.idea, brief: input.brief ?? asBrief });
  const taken = earlier.filter(({ kind }) => kind !== team.gives && (kind === "idea" || !latest(own, kind)));

  // The user vouches for these documents by naming them, so each starts fresh, as version 1.
  const given = [...taken, ...own.filter(({ kind }) => !latest(taken, kind))];
  const madeFrom = Object.fromEntries(given.map(({ kind }) => [kind, 1]));
  const documents = given.map((document) => ({ ...document, version: 1, madeFrom }));

  const missing = team.takes.find((kind) => !latest(documents, kind));
  if (missing && !judges(team))
    throw new Error(`${team.name} takes a ${missing}. Name a run that has one with --from.`);
  for (const document of documents) {
    if (input.from && "screenshots" in document.body) await copyFiles(run, input.from, document.body);
    publish(run, document);
  }
  run.show({ branch: null, turns: [{ team: team.name, reason: "You asked for this team." }] });
  return { roster, base: await findBase(run, input, earlier), documents };
}

async function copyFiles(run: Run, from: string, design: { mockup: string; screenshots: string[] }): Promise<void> {
  for (const name of [design.mockup, ...design.screenshots]) {
    const file = await run.attachment(name, from);
    if (file) run.attach(file);
  }
}
