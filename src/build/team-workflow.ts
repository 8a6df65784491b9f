import type { Workflow } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import type { Document } from "./documents.ts";
import type { TeamInput } from "./input.ts";
import { renderDocument } from "./render.ts";
import { buildRefusal, cleanUp, onStage, preflight } from "./stage.ts";
import { closingSections, showSummary } from "./summary.ts";
import { ASKED_FOR, openTeam } from "./team-start.ts";
import { teamNamed } from "./teams/load.ts";
import { takeTurn } from "./turn.ts";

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
    const assignment = { team: team.name, reason: ASKED_FOR, instruction, rework: [] };

    const turn = await onStage(run, input, settings, start, async (stage) => {
      await preflight(run, [team], start.documents, stage);
      return run.step(team.name, (step) => takeTurn(step, start.documents, assignment, stage), { kind: "node" });
    });
    const { documents: [document] = [], failures = [], branch } = turn;
    await run.step("sum_up", async (step) => {
      const where = branch && `The work is on the branch \`${branch}\`. No other team has checked it.`;
      const closing = await closingSections(step, { input, settings });
      showSummary(step, paragraphs(document && renderDocument(document.body), where, ...failures, closing));
    });

    if (failures.length > 0) throw new Error(failures.join("\n\n"));
    const verdict = document && "verdict" in document.body ? document.body.verdict : "pass";
    if (verdict !== "pass") throw new Error(`The verdict of ${team.name} is ${verdict}.`);
    return { document };
  },
};
