import { z } from "zod";
import type { UserAnswer } from "../../../agents/answers.ts";
import { asData } from "../../../agents/guard.ts";
import type { Image } from "../../../agents/types.ts";
import { numbered, paragraphs } from "../../../text.ts";
import { askOrAssume } from "../../approval.ts";
import { attachJson, readJson } from "../../attachments.ts";
import { section } from "../../render.ts";
import { Html, renderPages } from "../../rendered-pages.ts";
import { requireSpecialist } from "../../specialists.ts";
import { readTools } from "../../tools/index.ts";
import { repositorySources } from "../../tools/overview.ts";
import { briefing, requestWords } from "../briefing.ts";
import type { TeamContext } from "../types.ts";
import { photographApp } from "./current-look.ts";

const DESIGNERS = ["designer-one", "designer-two", "designer-three"];
const LOOK_CHARACTERS = 50_000;
const LOOK = /\.(css|scss|html|erb|ejs|hbs|njk|jinja2?)$|(^|\/)(layout|app|theme|tailwind\.config)\.[jt]sx?$/i;

const Study = z.object({ look: z.string(), starter: z.string().describe("HTML. Empty if there is no interface.") });
const DirectionsPlan = z.object({
  directions: z.array(z.object({ name: z.string().min(1), idea: z.string() })).length(DESIGNERS.length),
  recommended: z.int().min(1).max(DESIGNERS.length),
  why: z.string(),
  helpers: z.array(z.enum(["copywriter", "visual-reviewer", "brief-reviewer"])),
});
type DirectionsPlan = z.infer<typeof DirectionsPlan>;

export interface Direction {
  name: string;
  html: string;
  /** The brief, the app's look, and any changes that the user asked for. */
  background: string;
  helpers: DirectionsPlan["helpers"];
}

/** What was last put to the user. It is kept with the run, for when they want to see it again. */
interface Round {
  study: z.infer<typeof Study>;
  plan: DirectionsPlan;
  drawn: { name: string; html: string }[];
}
const LAST_ROUND = "mockups/directions.json";

/** Offers three directions, and three more for as long as the user asks for changes without picking one. */
export async function chooseDirection(context: TeamContext): Promise<Direction> {
  const { run, input, isReopened } = context;
  const kept = isReopened ? await run.step("last-round", (step) => readJson<Round>(step, LAST_ROUND)) : undefined;
  const photographs = await photographApp(context);
  const study = kept?.study ?? (await scout(context, photographs.caption, photographs.images));
  let background = paragraphs(briefing(context), section("The app's look", study.look));
  // Whoever asks to choose again is there to answer, `--yes` or not.
  const asker = isReopened ? { ...context, input: { ...input, yes: false } } : context;

  for (let round = 1; ; round++) {
    const { plan, drawn } = (round === 1 && kept) || (await draw(context, round, background, study, photographs));
    await run.step(`keep-${round}`, (step) => attachJson(step, LAST_ROUND, { study, plan, drawn }));
    const { choice, words } = await offer(asker, round, plan, drawn);
    const picked = drawn[Number(choice) - 1];
    if (picked) {
      const asked = section("Changes that the user asked for", words);
      return { ...picked, background: paragraphs(background, asked), helpers: plan.helpers };
    }
    const offered = plan.directions.map(({ name, idea }, index) => `${index + 1}, ${name}: ${idea}`);
    background = paragraphs(background, section("Directions offered", offered), section("The user's reply", words));
  }
}

async function draw(
  context: TeamContext,
  round: number,
  background: string,
  study: Round["study"],
  { caption, images }: { caption: string; images: Image[] },
): Promise<Round> {
  const starter = study.starter && section("The app's page shell", asData("starter", study.starter));
  const plan = await requireSpecialist(context, {
    specialist: "orchestrator",
    key: `orchestrator-${round}`,
    task: paragraphs(background, caption),
    images,
    result: DirectionsPlan,
    check: objectToTwins,
  });
  const drawn = await Promise.all(
    plan.directions.map(async ({ name, idea }, index) => {
      const specialist = DESIGNERS[index] ?? "";
      const task = paragraphs(background, caption, starter, section(`Your direction: ${name}`, idea));
      const result = z.object({ html: Html });
      const check = ({ html }: z.infer<typeof result>) =>
        html.trim() === study.starter.trim() ? "That is the app's page shell. Draw your direction in it." : undefined;
      const key = `${specialist}-${round}`;
      return { name, ...(await requireSpecialist(context, { specialist, key, task, images, result, check })) };
    }),
  );
  return { study, plan, drawn };
}

function objectToTwins({ directions }: DirectionsPlan): string | undefined {
  const differ = (field: "name" | "idea") =>
    new Set(directions.map((direction) => direction[field].trim().toLowerCase())).size === directions.length;
  return differ("name") && differ("idea") ? undefined : "Give each direction its own name and its own idea.";
}

async function scout(context: TeamContext, caption: string, images: Image[]): Promise<z.infer<typeof Study>> {
  const { run, workspace } = context;
  const sources = await run.step("sources", async () => {
    const wanted = (await workspace.files.list()).filter((path) => LOOK.test(path)).slice(0, 20);
    return repositorySources(context, { wanted, about: requestWords(context), characters: LOOK_CHARACTERS });
  });
  const task = paragraphs(briefing(context), caption, section("The repository", sources));
  return requireSpecialist(context, { specialist: "scout", task, images, tools: readTools(workspace), result: Study });
}

async function offer(
  context: TeamContext,
  round: number,
  plan: DirectionsPlan,
  drawn: { html: string }[],
): Promise<UserAnswer> {
  const pages = Object.fromEntries(drawn.map(({ html }, index) => [`round-${round}-direction-${index + 1}`, html]));
  const shown = await renderPages(context, pages);
  const directions = plan.directions.map((direction, index) => ({
    value: String(index + 1),
    ...direction,
    mockup: shown[index]?.mockup,
    screenshots: shown[index]?.screenshots,
  }));
  const recommended = directions[plan.recommended - 1]?.name;
  const question = {
    kind: "design",
    text: paragraphs(
      section("Three directions", numbered(directions.map(({ name, idea }) => `**${name}.** ${idea}`))),
      `Recommended: ${recommended}. ${plan.why}`,
      'Pick a number, with any changes ("2, but without the icons"), or say what three new directions should do.',
    ),
    options: directions.map(({ value, name }) => ({ value, label: name })),
    recommended: String(plan.recommended),
    attachments: shown.map(({ mockup }) => mockup),
    data: { directions },
  };
  const rules = {
    yes: question.recommended,
    ownWords: "Picks none, and says what new directions should do.",
    parse: pickWithChanges,
  };
  return askOrAssume(context, `pick-${round}`, question, rules, `The design follows the direction "${recommended}".`);
}

/** The form that the question shows: "2, but without the icons". */
function pickWithChanges(text: string): UserAnswer | undefined {
  const [, choice, words] = /^([1-3]),? (but .+)/is.exec(text) ?? [];
  return choice && words ? { choice, words } : undefined;
}
