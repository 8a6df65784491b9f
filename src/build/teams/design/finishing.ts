import { z } from "zod";
import { asData } from "../../../agents/guard.ts";
import { paragraphs } from "../../../text.ts";
import type { Design } from "../../documents.ts";
import { section } from "../../render.ts";
import { Html, imagesOf, type RenderedPage, renderPages } from "../../rendered-pages.ts";
import { requireSpecialist, runSpecialist } from "../../specialists.ts";
import type { ReturnedDraft, TeamContext } from "../types.ts";
import type { Direction } from "./directions.ts";

const MOST_PASSES = 3;

const Copy = z.object({ copy: z.string().describe("A Markdown list: each place, and its exact words.") });
const Built = z.object({ html: Html, summary: z.string().min(1).describe("Markdown, for engineers.") });
const Review = z.object({ problems: z.array(z.object({ problem: z.string(), blocking: z.boolean() })) });
type Remark = z.infer<typeof Review>["problems"][number] & { reviewer: string };

/** The builder finishes the direction, and mends it while a reviewer finds something that blocks. */
export async function finishMockup(context: TeamContext, direction: Direction): Promise<Design> {
  const background = paragraphs(direction.background, await writeCopy(context, direction));
  let reviewers = ["accessibility-reviewer", ...direction.helpers.filter((helper) => helper !== "copywriter")];
  let work = section(`The chosen direction: ${direction.name}`, asData("mockup", direction.html));
  let remarks: Remark[] = [];

  for (let pass = 1; ; pass++) {
    const { design, shown } = await build(context, String(pass), direction.name, paragraphs(background, work));
    work = describeMockup(design);

    const problems = await review(context, reviewers, pass, paragraphs(background, work), shown);
    remarks = [...remarks.filter(({ reviewer }) => !reviewers.includes(reviewer)), ...problems];
    const blocking = problems.filter((problem) => problem.blocking);
    if (blocking.length === 0 || pass === MOST_PASSES) {
      return { ...design, openPoints: [...design.openPoints, ...remarks.map(({ problem }) => problem)] };
    }
    work = paragraphs(
      work,
      section("Mend these", [...(shown.faults ?? []), ...blocking.map(({ problem }) => problem)]),
    );
    // Only those who objected need to look again.
    reviewers = [...new Set(blocking.map(({ reviewer }) => reviewer))];
  }
}

/** One more pass of the builder, on what a gate sent back. The reviewers' remarks stand. */
export async function reviseMockup(
  context: TeamContext,
  direction: Direction,
  drafts: ReturnedDraft<Design>[],
): Promise<Design> {
  const last = drafts.at(-1)?.body;
  if (!last) return finishMockup(context, direction);
  const task = paragraphs(direction.background, describeMockup(last), drafts.at(-1)?.feedback);
  const [before] = await renderPages(context, { before: last.html });
  const remarks = last.openPoints.filter((point) => !measuredFaults(before).includes(point));
  const { design } = await build(context, `draft-${drafts.length + 1}`, direction.name, task);
  return { ...design, openPoints: [...design.openPoints, ...remarks] };
}

async function build(context: TeamContext, pass: string, direction: string, task: string) {
  const built = await requireSpecialist(context, {
    specialist: "builder",
    key: `builder-${pass}`,
    task,
    result: Built,
  });
  const [shown] = await renderPages(context, { [`finished-${pass}`]: built.html });
  if (!shown) throw new Error("The mockup was not kept.");
  const { mockup, screenshots } = shown;
  return { shown, design: { direction, ...built, mockup, screenshots, openPoints: measuredFaults(shown) } };
}

function measuredFaults(page: RenderedPage | undefined): string[] {
  return page?.faults ?? ["The mockup was not rendered: there is no Chromium."];
}

function describeMockup({ html, summary }: Design): string {
  return paragraphs(section("The mockup", asData("mockup", html)), section("Its summary", summary));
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
  shown: RenderedPage,
): Promise<Remark[]> {
  const images = await imagesOf(context.run, shown);
  const task = paragraphs(
    material,
    shown.faults && section("Measured in Chromium", shown.faults.join("\n") || "No faults."),
  );
  const reviews = [...new Set(reviewers)].map(async (reviewer): Promise<Remark[]> => {
    const key = `${reviewer}-${pass}`;
    const outcome = await runSpecialist(context, { specialist: reviewer, key, task, images, result: Review });
    const remark = (problem: string): Remark => ({ reviewer, problem, blocking: false });
    if (!outcome.ok) return [remark(`The ${reviewer} gave no review. ${outcome.reason}`)];
    const remarks = outcome.value.problems.map((problem) => ({ ...problem, reviewer }));
    return outcome.blind ? [...remarks, remark(`The ${reviewer} could not see the screenshots.`)] : remarks;
  });
  return (await Promise.all(reviews)).flat();
}
