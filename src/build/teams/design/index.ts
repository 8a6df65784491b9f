import { asData } from "../../../agents/guard.ts";
import { paragraphs } from "../../../text.ts";
import { browserRefusal } from "../../../workspace/browser/engines.ts";
import { bodyOf, latest } from "../../document-versions.ts";
import { Design } from "../../documents.ts";
import { renderDesign, section } from "../../render.ts";
import { briefing } from "../briefing.ts";
import type { TeamCode, TeamContext } from "../types.ts";
import { chooseDirection, type Direction } from "./directions.ts";
import { finishMockup, reviseMockup } from "./finishing.ts";

export default {
  document: {
    schema: Design,
    render: renderDesign,
    page: ({ html }) => html,
    files: ({ mockup, screenshots }) => [mockup, ...screenshots],
    inSummary: ({ direction }) => ({ decided: [`Design: ${direction}.`] }),
  },
  run: async (context) => finishMockup(context, await directionToFinish(context)),
  revise: async (context, drafts) => reviseMockup(context, await directionToFinish(context), drafts),
  obstacle({ documents }) {
    const isSmall = bodyOf(documents, "brief")?.size === "small" && !latest(documents, "design");
    return isSmall ? "a small change gets no design" : undefined;
  },
  userChoice: "which of the three directions the design follows",
  neededBecause(documents) {
    if (latest(documents, "design")?.isReopened) return "You asked to choose again.";
    if (!bodyOf(documents, "brief")?.hasInterface) return undefined;
    return latest(documents, "design") ? "The brief changed under the design." : "The change has an interface.";
  },
  async missingTools({ settings }) {
    const refusal = await browserRefusal(settings);
    return refusal ? [refusal] : [];
  },
} satisfies TeamCode<Design>;

/** The user's pick of three. After a change to the brief, the pick still stands, until the user reopens it. */
async function directionToFinish(context: TeamContext): Promise<Direction> {
  const earlier = context.documents.design;
  if (!earlier || context.isReopened) return chooseDirection(context);
  return {
    name: earlier.direction,
    html: earlier.html,
    background: paragraphs(
      briefing(context),
      section("The summary of this design, from before the brief changed", asData("design", earlier.summary)),
    ),
    helpers: ["brief-reviewer"],
  };
}
