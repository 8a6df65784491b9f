import type { Account } from "../../workspace/recipe/schema.ts";
import type { Step, Target } from "./steps.ts";

const quote = JSON.stringify;

export function describeTarget({ role, name, css, nth }: Target): string {
  const words = [role ?? (css ? undefined : "the text"), name && quote(name), css && `\`${css}\``];
  return [...words, nth !== undefined && `(number ${nth + 1})`].filter(Boolean).join(" ");
}

const CLEAN = {
  axe: "axe violation",
  overflow: "sideways scrolling",
  console: "console error",
  requests: "failed request",
  dialogs: "dialog",
};

const all = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" and ");

/** A step as a sentence that a person, or the author of a regression test, can follow. */
export function describeStep(step: Step): string {
  switch (step.do) {
    case "sign_in":
      return step.account === 0 ? "Be signed out" : `Sign in as seeded account ${step.account}`;
    case "open":
      return `Open ${step.path}`;
    case "use": {
      const verb = step.how.charAt(0).toUpperCase() + step.how.slice(1);
      return `${verb} ${describeTarget(step.target)}${step.text === undefined ? "" : ` with ${quote(step.text)}`}`;
    }
    case "press":
      return `Press ${step.key}${step.times ? ` ${step.times} times` : ""}`;
    case "skip_validation":
      return "Turn off the browser's form validation";
    case "viewport":
      return `Use the ${step.size} viewport`;
    case "look":
      return "Look at the page";
    case "request": {
      const extras = all(step.headers && `headers ${quote(step.headers)}`, step.body && `body ${quote(step.body)}`);
      return `Send ${step.method} ${step.path}${extras && ` with ${extras}`}`;
    }
    case "command":
      return `Run ${quote(step.command)}`;
    case "keep":
      return `Keep ${describeKept(step)} as {{${step.name}}}`;
    case "count":
      return `Count ${step.target ? describeTarget(step.target) : `${quote(step.text)} in the reply`} as {{${step.name}}}`;
    case "expect_page":
      return `Expect the page to ${all(step.path && `be at ${step.path}`, ...contents(step))}`;
    case "expect_element": {
      const state = all(
        step.is && `be ${step.is.replaceAll("_", " ")}`,
        step.count !== undefined && `appear ${times(step)}`,
        step.value !== undefined && `hold ${quote(step.value)}`,
        step.style && `have ${step.style}`,
      );
      return `Expect ${describeTarget(step.target)} to ${state || "be visible"}`;
    }
    case "expect_reply": {
      const header = step.header && `have the header ${step.header}`;
      const status = step.status && `have status ${step.status.join(" or ")}`;
      return `Expect the reply to ${all(status, header, ...contents(step))}`;
    }
    case "expect_clean":
      return `Expect no ${CLEAN[step.of]}${step.matching ? ` matching ${quote(step.matching)}` : ""}`;
    case "expect_load":
      return `Expect eight users reading ${step.path} at once to get no server error, and replies within two seconds`;
  }
}

function describeKept({ from = "reply", after, before, last }: Extract<Step, { do: "keep" }>): string {
  const what = before ? `text between ${quote(after)} and ${quote(before)}` : `word after ${quote(after)}`;
  return `the ${last ? "last " : ""}${what}${from === "reply" ? "" : ` in the ${from}`}`;
}

function times({ count = 0, since }: { count?: number; since?: string }): string {
  return since ? `{{${since}}} ${count < 0 ? "-" : "+"} ${Math.abs(count)} times` : `${count} times`;
}

function contents(step: { has?: string; lacks?: string; count?: number; since?: string }): (string | undefined)[] {
  const { has, lacks, count } = step;
  return [
    has && `contain ${quote(has)}${count === undefined ? "" : ` ${times(step)}`}`,
    lacks && `not contain ${quote(lacks)}`,
  ];
}

export function describeAccounts(accounts: Account[]): string {
  const listed = accounts.map(({ username, password }, index) => `${index + 1}: ${username} / ${password}`);
  return accounts.length > 0 ? `Seeded accounts: ${listed.join("; ")}.` : "No accounts are seeded.";
}

/** Joins texts with a space, and leaves out the empty ones. */
export const sentences = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(" ");

/** What an app or a scanner printed goes in a Markdown code block, so that it stays text. */
export const verbatim = (text: string): string => text.trimEnd().replace(/^(?=.)/gm, "    ");

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length)} [${text.length - length} more characters]`;
}
