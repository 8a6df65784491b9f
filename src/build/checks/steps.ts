import { z } from "zod";
import type { Finding } from "../documents.ts";
import { shapeOf } from "./routes.ts";

// One vocabulary serves a specialist who explores and Conductor when it replays. Models read the descriptions.

const Target = z
  .object({
    role: z.string().optional().describe("As in the page snapshot: button, link, textbox..."),
    name: z.string().optional().describe("With role: the exact accessible name. Alone: visible text."),
    css: z.string().optional().describe("For elements with no role or name."),
    nth: z.int().min(0).optional().describe("Which of several matches, from 0."),
  })
  .refine(({ role, name, css }) => role || name || css, "needs role, name or css")
  .meta({ description: "An element." });
export type Target = z.infer<typeof Target>;

const path = z.string().max(4000);
const text = z.string().max(20_000);
const step = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape, description: string) =>
  z.object({ do: z.literal(name), ...shape }).describe(description);
const keptName = z.string().regex(/^\w+$/);
const since = z.string().optional().describe("The name of a count step. `count` is then the change since, as 1 or -1.");
const criterion = z.string().optional().describe("The id of the acceptance criterion that this checks.");

const ACTIONS = [
  step(
    "sign_in",
    { account: z.int().min(0).max(4) },
    "Start again in a new desktop browser as seeded account 1, 2..., or 0 for a visitor. The app's data stays.",
  ),
  step("open", { path }, "Load a path of the app."),
  step(
    "use",
    { how: z.enum(["click", "fill", "select", "hover", "focus"]), target: Target, text: text.optional() },
    "Act on an element. fill replaces its text; select picks the option with that label.",
  ),
  step(
    "press",
    { key: z.string(), times: z.int().min(1).max(40).optional() },
    "Press a key such as Tab, Shift+Tab, Enter, Space or Escape. Reports where the focus went.",
  ),
  step(
    "skip_validation",
    {},
    "Turn off the browser's own checks (required, maxlength...) in this page's forms, to see the server's error states.",
  ),
  step("viewport", { size: z.enum(["phone", "tablet", "desktop"]) }, "375, 768 or 1280 pixels wide."),
  step("look", { screenshot: z.boolean().optional() }, "Read the page at this point."),
  step(
    "request",
    {
      method: z.enum(["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]),
      path,
      headers: z.array(z.string()).optional().describe("Lines such as `Accept: text/csv`."),
      body: text.optional().describe("JSON, or a form as a=1&b=2."),
    },
    "An HTTP request with the current account's cookies. Redirects are not followed.",
  ),
  step(
    "command",
    { command: text },
    "A shell command in a sandboxed copy of the repository, with no network. Files last only for the one command.",
  ),
  step(
    "keep",
    {
      name: keptName,
      from: z.enum(["reply", "address", "page"]).optional().describe("Default: the last reply. page is its HTML."),
      after: z.string().min(1),
      before: z.string().min(1).optional().describe("Default: the end of the word."),
      last: z.boolean().optional().describe("Take the last match."),
    },
    "Keep the text between two markers, such as a token or a new record's id. Later steps use it as {{name}}.",
  ),
  step(
    "count",
    { name: keptName, target: Target.optional(), text: z.string().min(1).optional() },
    "Count the visible elements, or a text in the last reply, for the `since` of a later expectation.",
  ).refine(({ target, text }) => target || text, "needs target or text"),
] as const;

const EXPECTATIONS = [
  step(
    "expect_page",
    { has: text.optional(), lacks: text.optional(), path: path.optional(), criterion },
    "The visible text has or lacks these words (exact case), and the browser is at this path.",
  ).refine(({ has, lacks, path }) => has || lacks || path, "needs has, lacks or path"),
  step(
    "expect_element",
    {
      target: Target,
      is: z.enum(["visible", "absent", "enabled", "disabled", "checked", "focused", "reached_by_tab"]).optional(),
      count: z.int().optional(),
      since,
      value: text.optional().describe("What an input holds."),
      style: z.string().optional().describe("One computed declaration, such as `color: rgb(0, 0, 0)`."),
      criterion,
    },
    "The state of an element. With nothing else given, that it is visible.",
  ),
  step(
    "expect_reply",
    {
      status: z.array(z.int()).min(1).optional().describe("Every acceptable status, or exit code."),
      header: z.string().optional().describe("has and lacks apply to this header. Alone: it must be present."),
      has: text.optional(),
      lacks: text.optional(),
      count: z.int().optional().describe("How often the body holds `has`."),
      since,
      criterion,
    },
    "The reply to the last request or command.",
  ).refine(({ status, header, has, lacks }) => status || header || has || lacks, "needs something to expect"),
  step(
    "expect_clean",
    {
      of: z.enum(["axe", "overflow", "console", "requests", "dialogs"]),
      matching: z.string().optional().describe("Only problems whose text holds this, such as an axe rule."),
      criterion,
    },
    "Code finds no axe violation or sideways scrolling now, or saw no console error, failed request or dialog so far.",
  ),
  step(
    "expect_load",
    { path, criterion },
    "Eight users reading this path at once get no server error, and 95% get a reply within two seconds.",
  ),
] as const;

export const Step = z.discriminatedUnion("do", [...ACTIONS, ...EXPECTATIONS]);
export type Step = z.infer<typeof Step>;
export type Action = z.infer<(typeof ACTIONS)[number]>;
export type Expectation = z.infer<(typeof EXPECTATIONS)[number]>;

/** All that a tester can do where nothing is served. The rest would only lengthen each of its requests. */
export const CommandStep: z.ZodType<Step> = z.union(
  Step.options.filter(({ shape }) => ["command", "keep", "expect_reply"].includes(shape.do.value)),
);

export const isExpectation = (each: Step): each is Expectation => each.do.startsWith("expect_");

/** A measurement that a team's own code makes, such as a look-up of advisories. `subject` says of what. */
export interface Measurement {
  measure: string;
  subject: string;
}

/**
 * How Conductor sees a problem for itself. Steps start signed out on a fresh instance. The last one is an
 * expectation that a correct app meets and this one breaks.
 */
export type Replay = (Scenario | Measurement) & { found?: FaultOrigin };

/** Where a replay showed its fault. Code sets it, and holds a fix to it. */
export interface FaultOrigin {
  commit: string;
  path?: string;
  /** The HTTP status or exit code that went with the fault. */
  status?: number;
}

export interface Scenario {
  steps: Step[];
  engine?: "firefox" | "webkit";
}

export function showsOnPage(steps: Step[]): boolean {
  return ["expect_page", "expect_element", "expect_clean"].includes(steps.at(-1)?.do ?? "");
}

export function pathsIn(steps: Step[]): string[] {
  return steps.flatMap((step) => ("path" in step && step.path ? [step.path] : []));
}

/** The last page or endpoint that a finding's steps name, with its record ids blanked. */
export function pageOf({ replay }: Pick<Finding, "replay">): string | undefined {
  const path = pathsIn((replay as Partial<Scenario> | undefined)?.steps ?? []).at(-1);
  return path && shapeOf(path);
}
