// Two writers for one report. The lead writes the opening and an outline, and goes on with the first half. As soon as
// the outline has arrived, a second writer begins the other half.
import { asData } from "../agents/guard.ts";
import type { AgentOutcome } from "../agents/types.ts";
import { BudgetStop } from "../engine/interruptions.ts";
import type { TextListener } from "../models/types.ts";
import { sentencesOf } from "../report/citations.ts";
import { paragraphs } from "../text.ts";
import type { ReportPart } from "./state.ts";

/** The second writer cannot know how many sections the lead will write, so its own are numbered from here. */
export const SECOND_HALF = 100;
/** The second writer starts later, and tends to run over. With this share of the words, the two end together. */
const SECOND_SHARE = 0.4;
const OUTLINE = /(?<=^|\n)<outline>(.*?)(<\/outline>|$)/s;

const LEAD = `You lead, and a colleague writes the second half of the report while you write the first. Think the whole report through as if it were all yours, then reply in this form:

# A title of at most ten words
The opening, in its final words.
<outline>
Mine:
## Heading: its points
Yours:
## Heading: its points
</outline>
Your own sections in full, under their "## " headings, and no more.

Your colleague has the same evidence and instructions, and sees your opening and outline but not your sections. The reader never sees the outline, and everyone waits for it, so keep it under 130 words: two or three words for each point, with every point of the report in one place. Give your colleague no more than the length below can hold, code included, and leave out the rarities. Never divide a table. If a procedure crosses the divide, give the names, paths and step number that it goes on with.`;

const SECOND = `Write only the sections under "Yours", in that order and under their "## " headings, with no title or opening. The reader comes to them straight from the lead's, and must not notice a second hand. Make every point that the outline gives you, and any that this reader would be sorry to miss and that it gives to nobody. Repeat nothing from the opening, or that the lead's sections will surely say, and keep their position, names and figures. Give the formula of any worked figure that you use. Nobody will edit the whole, so cut rarities to keep to your length.`;

/** What one writer is asked for, and where its sections stand. */
export interface WritingTurn {
  key: string;
  job: string;
  position: number;
  /** Gets the reply as it grows, and once more when it is whole. */
  onText?: TextListener;
}

type Composed = AgentOutcome<ReportPart>;
export type Compose = (turn: WritingTurn) => Promise<Composed>;

export const withoutHandOver = (text: string): string => text.replace(OUTLINE, "");

/** A lead that gives no outline has written it all. If the second writer fails, one writer starts again `alone`. */
export async function writeInPair(
  compose: Compose,
  words: number,
  lengthOf: (words: number) => string,
  alone: () => Promise<Composed>,
): Promise<Composed> {
  const half = Math.round((words * SECOND_SHARE) / 10) * 10;
  // A lead's call that is tried again brings another outline, and only the last counts.
  const begun = new Map<string, Promise<Composed>>();
  let second: Promise<Composed> | undefined;
  function handOver(soFar: string): void {
    const job = secondJob(soFar, lengthOf(half));
    second = job ? (begun.get(job) ?? compose({ key: "second", job, position: SECOND_HALF })) : undefined;
    if (job && second) begun.set(job, second);
    second?.catch(() => {});
  }

  const job = `${LEAD}\n\nFor the opening and your sections together: ${lengthOf(words - half)} Your colleague adds ${half}.`;
  const lead = await compose({ key: "lead", job, position: 0, onText: handOver }).finally(() =>
    Promise.allSettled(begun.values()),
  );
  if (!lead.ok || !second) return lead;
  try {
    const rest = await second;
    if (!rest.ok || sentencesOf(rest.value.sections).length === 0) return await alone();
    return { ok: true, value: joined(lead.value, rest.value), truncated: lead.truncated || rest.truncated };
  } catch (error) {
    if (!(error instanceof BudgetStop)) throw error;
    return { ...lead, value: { ...lead.value, stopped: error.cap } };
  }
}

function secondJob(leadSoFar: string, length: string): string | undefined {
  const found = OUTLINE.exec(leadSoFar);
  if (!found?.[2]) return undefined;
  return paragraphs(
    'You write the second half of the report. Its lead has written this, and is now writing the sections under "Mine".',
    asData("the opening", leadSoFar.slice(0, found.index).trim()),
    `The lead's outline:\n${found[1]?.trim()}`,
    `${SECOND} ${length}`,
  );
}

/** A lead that went on past its half keeps what it wrote. */
function joined(lead: ReportPart, rest: ReportPart): ReportPart {
  const isWritten = (heading?: string) => heading && lead.sections.some((section) => section.heading === heading);
  return {
    title: lead.title,
    sections: [...lead.sections, ...rest.sections.filter(({ heading, sub }) => sub || !isWritten(heading))],
    removed: [...lead.removed, ...rest.removed],
    handedOverAt: lead.sections.length,
  };
}
