import { asData } from "../../../agents/guard.ts";
import { paragraphs } from "../../../text.ts";
import { browserRefusal } from "../../../workspace/browser/engines.ts";
import type { Design } from "../../documents.ts";
import { section } from "../../render.ts";
import { briefing } from "../briefing.ts";
import type { TeamCode, TeamContext } from "../types.ts";
import { chooseDirection } from "./directions.ts";
import { finishMockup } from "./finishing.ts";

export default {
  async missingTools({ settings }) {
    const refusal = await browserRefusal(settings);
    return refusal ? [refusal] : [];
  },
  run,
} satisfies TeamCode<Design>;

/** Three directions, the user's pick, and a finished mockup. After a change to the brief, the pick still stands. */
async function run(context: TeamContext): Promise<Design> {
  const earlier = context.documents.design;
  if (!earlier) return finishMockup(context, await chooseDirection(context));
  return finishMockup(context, {
    name: earlier.direction,
    html: earlier.html,
    background: paragraphs(
      briefing(context),
      section("The summary of this design, from before the brief changed", asData("design", earlier.summary)),
    ),
    helpers: ["brief-reviewer"],
  });
}
