// What the judging model is shown, and the form of its reply.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { type Prompt, type Prompts, promptNamed } from "../../agents/prompts.ts";
import { shorten } from "../../report/plain.ts";
import { bullets, oneLine, paragraphs } from "../../text.ts";
import type { Exhibit } from "./exhibits.ts";
import type { Inspection } from "./inspect.ts";
import type { Line } from "./lines.ts";
import type { Against, Claim } from "./types.ts";

/** A claim as it goes to the model. */
export interface Case {
  claim: Claim;
  inspection: Inspection;
  excerpt: Line[];
}

const Check = z.object({
  claim: z.number(),
  lines: z.array(z.number()),
  ok: z.boolean(),
  formula: z.string().nullish(),
  why: z.string().nullish(),
  fix: z.string().nullish(),
  search: z.string().nullish(),
  known: z.boolean().nullish(),
});

export type Check = z.infer<typeof Check>;

export const REPLIES: Record<Against, z.ZodType<{ checks: Check[] }>> = {
  passages: z.object({ checks: z.array(Check) }),
  documents: z.object({ checks: z.array(Check.omit({ fix: true, known: true })) }),
};

export function verifierPrompt(prompts: Prompts, against: Against): Prompt {
  const base = promptNamed(prompts, "verifier");
  const added = promptNamed(prompts, against === "passages" ? "verifier-repair" : "verifier-search");
  return { ...base, text: paragraphs(base.text, added.text) };
}

/** The task for a batch, and its lines: number `n` is `lines[n - 1]`. Text that claims share is shown once. */
export function taskFor(cases: Case[], established: string[], today?: string): { task: string; lines: Line[] } {
  const byExhibit = new Map<Exhibit, Set<Line>>();
  for (const line of cases.flatMap(({ excerpt }) => excerpt)) {
    byExhibit.set(line.exhibit, (byExhibit.get(line.exhibit) ?? new Set()).add(line));
  }
  const labels = new Map([...byExhibit.keys()].map((exhibit, index) => [exhibit, `S${index + 1}`]));
  const lines: Line[] = [];
  const sources = [...byExhibit].flatMap(([exhibit, shown]) => {
    const own = [...shown].sort((a, b) => a.position - b.position);
    const numbered = own.flatMap((line, index) => [
      ...leadIn(line, own[index - 1]),
      `${lines.push(line)} ${textOf(line)}`,
    ]);
    return [`# ${labels.get(exhibit)} ${shorten(oneLine(exhibit.about), 200)}`, ...numbered];
  });
  const claims = cases.map((one, index) => describe(one, index + 1, cases[index - 1]?.claim, labels));
  const topic = cases[0]?.claim.topic;
  const worked = cases[0]?.claim.worked ?? [];
  const task = paragraphs(
    today && `Today is ${today}.`,
    topic && asData("the user's question", topic),
    asData("sources", sources.join("\n")),
    worked.length > 0 && asData("worked out earlier in the report", bullets(worked.map(oneLine))),
    established.length > 0 && asData("established", bullets(established.map(oneLine))),
    asData("claims", claims.join("\n")),
  );
  return { task, lines };
}

/** What stands between two lines: a mark for text left out, and the place of a new part. */
function leadIn({ position, part }: Line, before: Line | undefined): string[] {
  const isCut = position !== (before?.position ?? -1) + 1;
  const place = (of?: Line["part"]): string => {
    const location = of?.location?.startsWith("§") && of.heading ? undefined : of?.location;
    return oneLine([of?.heading, location].filter(Boolean).join(", "));
  };
  const hasMoved = place(part) !== place(before?.part);
  return [...(isCut ? ["…"] : []), ...(hasMoved ? [`§ ${shorten(place(part), 200)}`] : [])];
}

/** On one line, after its number, no text can pose as another source. */
const textOf = ({ text, kind }: Line): string => (kind === "laid-out" ? text.replace(/[^\S\t]/g, " ") : oneLine(text));

function describe(
  { claim, inspection }: Case,
  number: number,
  before: Claim | undefined,
  labels: Map<Exhibit, string>,
) {
  const cites = claim.cited ? claim.exhibits.flatMap((exhibit) => labels.get(exhibit) ?? []) : ["uncited"];
  const tags = [
    ...cites,
    claim.lent && "uncited",
    claim.basis === "reasoned" && "reasoned",
    claim.code && "code",
    claim.recalled && "recalled",
  ].filter(Boolean);
  const details = [
    claim.heading !== before?.heading && claim.heading && `under: ${claim.heading}`,
    claim.header !== before?.header && claim.header && `columns: ${claim.header}`,
    claim.previous !== before?.text && claim.previous && `follows: ${shorten(claim.previous, 300)}`,
    claim.formula && `formula: ${claim.formula}`,
    claim.note && `note: ${claim.note}`,
    ...inspection.findings.map(({ weight, reason }) => `${weight === "fault" ? "FAILS" : "note"}: ${reason}`),
  ].flatMap((detail) => (detail ? oneLine(detail) : []));
  const text = claim.code ? claim.text.replace(/^/gm, "  > ").replace(/^/, "\n") : oneLine(claim.text);
  return [`${number} (${tags.join(" ")}) ${text}`, ...details].join("\n  ");
}
