import { z } from "zod";
import { asData } from "../../../agents/guard.ts";
import { paragraphs } from "../../../text.ts";
import type { Design } from "../../documents.ts";
import { section } from "../../render.ts";
import { requireSpecialist, runSpecialist } from "../../specialists.ts";
import type { TeamContext } from "../types.ts";
import type { Direction } from "./directions.ts";
import { Html, imagesOf, type ShownMockup, showMockups } from "./mockups.ts";

const MOST_PASSES = 3;

const Copy = z.object({ copy: z.string().describe("A Markdown list: each place, and its exact words.") });
const Built = z.object({ html: Html, summary: z.string().min(1).describe("Markdown, for engineers.") });
const Review = z.object({ problems: z.array(z.object({ problem: z.string(), blocking: z.boolean() })) });
type Problem = z.infer<typeof Review>["problems"][number] & { reviewer: string };

/** The builder finishes the direction, and mends it while Chromium or a reviewer finds something that blocks. */
export async function finishMockup(context: TeamContext, direction: Direction): Promise<Design> {
  const background = paragraphs(direction.background, await writeCopy(context, direction));
  let reviewers = ["accessibility-reviewer", ...direction.helpers.filter((helper) => helper !== "copywriter")];
  let work = section(`The chosen direction: ${direction.name}`, asData("mockup", direction.html));
  let remarks: Problem[] = [];

  for (let pass = 1; ; pass++) {
    const task = paragraphs(background, work);
    const built = await requireSpecialist(context, {
      specialist: "builder",
      key: `builder-${pass}`,
      task,
      result: Built,
    });
    const [shown] = await showMockups(context, `render-${pass}`, { [`finished-${pass}`]: built.html });
    if (!shown) throw new Error("The mockup was not kept.");
    work = paragraphs(section("The mockup", asData("mockup", built.html)), section("Its summary", built.summary));

    const problems = await review(context, reviewers, pass, paragraphs(background, work), shown);
    remarks = [...remarks.filter(({ reviewer }) => !reviewers.includes(reviewer)), ...problems];
    const blocking = problems.filter((problem) => problem.blocking);
    if ((blocking.length === 0 && !shown.faults?.length) || pass === MOST_PASSES) {
      const measured = shown.faults ?? ["The mockup was not rendered: there is no Chromium."];
      const openPoints = [...measured, ...remarks.map(({ problem }) => problem)];
      return { direction: direction.name, ...built, mockup: shown.mockup, screenshots: shown.screenshots, openPoints };
    }
    work = paragraphs(
      work,
      section("Mend these", [...(shown.faults ?? []), ...blocking.map(({ problem }) => problem)]),
    );
    // Only those who objected need to look again.
    reviewers = [...new Set(blocking.map(({ reviewer }) => reviewer))];
  }
}

async function writeCopy(context: TeamContext, { helpers, background, html }: Direction): Promise<string> {
  if (!helpers.includes("copywriter")) return "";
  const task = paragraphs(background, section("The chosen direction", asData("mockup", html)));
  const written = await runSpecialist(context, { specialist: "copywriter", task, result: Copy });
  return written.ok ? section("The copywriter's words", written.value.copy) : "";
}

async function review(
  context: TeamContext,
  reviewers: string[],
  pass: number,
  material: string,
  shown: ShownMockup,
): Promise<Problem[]> {
  const images = await imagesOf(context.run, shown);
  const task = paragraphs(
    material,
    shown.faults && section("Measured in Chromium", shown.faults.join("\n") || "No faults."),
  );
  const reviews = [...new Set(reviewers)].map(async (reviewer): Promise<Problem[]> => {
    const key = `${reviewer}-${pass}`;
    const outcome = await runSpecialist(context, { specialist: reviewer, key, task, images, result: Review });
    if (outcome.ok) return outcome.value.problems.map((problem) => ({ ...problem, reviewer }));
    return [{ reviewer, problem: `The ${reviewer} gave no review. ${outcome.reason}`, blocking: false }];
  });
  return (await Promise.all(reviews)).flat();
}
