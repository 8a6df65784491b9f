import { asData } from "../../../agents/guard.ts";
import type { Image } from "../../../agents/types.ts";
import { paragraphs } from "../../../text.ts";
import { describeLoad } from "../../../workspace/browser/load.ts";
import { toImage } from "../../checks/act.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { describeWork } from "../../checks/orchestrator.ts";
import { matchesRoute } from "../../checks/routes.ts";
import { LIVE_SITE } from "../../checks/tester.ts";
import { describeAccounts } from "../../checks/wording.ts";
import { renderBrief, section } from "../../render.ts";
import { CHECKS, type QaCheckName, type QaJob } from "./checks.ts";

import type { Survey } from "./survey.ts";

const MOST_PAGES_SHOWN = 5;
const MOST_FILES_NAMED = 30;

/** Pages whose path the brief spells out, then the changed ones, then those whose path it mentions most words of. */
export function changedPagesFirst({ app, survey, context }: QaJob): Survey["pages"] {
  const { named = [], routes } = app.subject;
  const wanted = [...named, ...routes];
  const place = (path: string) => {
    const index = wanted.findIndex((route) => matchesRoute(route, path));
    return index < 0 ? wanted.length : index;
  };
  const { brief } = context.documents;
  const words = stemsOf(brief ? renderBrief(brief) : "");
  const mentions = (path: string) =>
    stemsOf(path).reduce((sum, stem) => sum + words.filter((it) => it === stem).length, 0);
  return (survey?.pages ?? [])
    .toSorted((a, b) => place(a.path) - place(b.path) || mentions(b.path) - mentions(a.path))
    .slice(0, MOST_PAGES_SHOWN);
}

/** So that "books" meets "book". */
const stemsOf = (text: string): string[] => (text.toLowerCase().match(/\p{L}{4,}/gu) ?? []).map((it) => it.slice(0, 4));

/** A specialist's first message: all that code already knows, since every look-up costs a round trip. */
export async function firstMessage(
  job: QaJob,
  name: QaCheckName,
  measured: Suspicion[],
): Promise<{ task: string; images: Image[] }> {
  const { context, plan, survey } = job;
  const pages = changedPagesFirst(job);
  const standsIn = name === "functional" && plan.reach;
  const sees = (index: number) => CHECKS[standsIn && index === 0 ? "visual" : name].sees;
  const pictures = [
    ...(name === "visual" ? job.mockup : []),
    ...pages.flatMap(({ path, screenshots }, index) =>
      sees(index).map((size) => ({ label: `The app at ${path}, ${size}`, name: screenshots[size] ?? "" })),
    ),
  ];
  const files = await Promise.all(pictures.map((picture) => context.run.attachment(picture.name)));

  const task = paragraphs(
    describeWork(context),
    section("From your orchestrator", plan.focus[name]),
    plan.reach && SMALL_CHANGE,
    standsIn && WORDING_AND_LOOKS,
    ["visual", "copy"].includes(name) && section("The chosen design", describeDesign(job)),
    section("Your instance", survey ? describeInstance(job, survey) : NO_APP),
    !survey && section("Changed files", context.documents.feature?.changedFiles.slice(0, MOST_FILES_NAMED)),
    ...pages.map(({ snapshot }) => asData("page", snapshot)),
    name === "load" &&
      section(
        "Load that code measured",
        survey?.loads?.map(({ path, result }) => `${path} ${describeLoad(result)}`),
      ),
    measured.length > 0 &&
      section(
        "Already recorded by code, so do not report these",
        asData("measurements", measured.map(({ title }) => title).join("\n")),
      ),
    section(
      "Images, in order",
      pictures.filter((_, index) => files[index]).map(({ label }) => label),
    ),
    SEVERITIES,
  );
  return { task, images: files.flatMap((file) => (file ? [toImage(file.content)] : [])) };
}

const SEVERITIES = section("Severity", [
  "critical: data is lost or exposed, or the feature cannot be used.",
  "high: an acceptance criterion is broken, or some users are stopped or misled. You would refuse to ship it.",
  "medium: a real fault that users can work around.",
  "low: polish.",
]);

const SMALL_CHANGE = "Keep to what this change touches. One turn of `act` calls should be enough.";

const WORDING_AND_LOOKS =
  "In a change this small, wording and looks are yours too. Read each message that you cause, and report a misspelling, " +
  "a wrong plural or a leaked internal. On a page, report what is plainly broken: overlaps, clipping, unstyled controls.";

const NO_APP =
  "Nothing is served. Use the program or library through its own interface with `command` steps, as its users would: " +
  "run it, or write a few lines that import it. Its own test suite is no evidence. A command can also read the README.";

function describeInstance({ app }: QaJob, { accounts, entry, pages }: Survey): string {
  return paragraphs(
    app.subject.target
      ? `${LIVE_SITE} If an acceptance criterion needs more, say so in blockedBy.`
      : "It is yours alone, and its data is thrown away.",
    describeAccounts(accounts),
    `You start signed out with no page open, so begin with ${entry.length > 0 ? "sign_in and then " : ""}open or request.`,
    pages.length > 0 && "Code has visited these pages on another instance:",
  );
}

function describeDesign({ context: { documents }, mockupHtml }: QaJob): string {
  if (!mockupHtml) return "There is no mockup. Hold the change to the rest of the app.";
  return paragraphs(documents.design?.summary, asData("mockup", mockupHtml.slice(0, 20_000)));
}
