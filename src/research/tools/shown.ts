// What one researcher has been shown. Passages get labels such as P3 and documents ids such as D2, which are all that
// a model can point at: it never writes an address.

import { addToGroup, uniqueBy } from "../../lists.ts";
import type { RankedSource } from "../../report/types.ts";
import type { Passage } from "../../sources/types.ts";
import { cleanUrl } from "../../sources/web/urls.ts";
import { oneLine, paragraphs } from "../../text.ts";
import { describeSource, labelledPassage, labelNumber, withSources } from "../evidence.ts";
import type { Evidence, Retrieval } from "../state.ts";
import { bare } from "./ranking.ts";
import type { Excerpt, Found, Lead } from "./types.ts";

export class Shown {
  private readonly passages: { passage: Passage; source: RankedSource; lead: Lead }[] = [];
  private readonly leads: Lead[] = [];
  readonly retrieval: Retrieval = { read: [], missed: [], failures: [] };
  /** How often it has been shown something, the first search included. */
  looks = 0;

  has(passage: Passage): boolean {
    return this.labelOf(passage) !== undefined;
  }

  labelOf(passage: Passage): string | undefined {
    const index = this.passages.findIndex((shown) => shown.passage.id === passage.id);
    return index < 0 ? undefined : `P${index + 1}`;
  }

  passageAt(label: string | number): { passage: Passage; lead: Lead } | undefined {
    return this.passages[labelNumber(label) - 1];
  }

  leadAt(id: string): Lead | undefined {
    return this.leads[Number(/^\W*D(\d+)\W*$/i.exec(id)?.[1]) - 1];
  }

  /** The documents of which some text was shown. */
  documents(): Lead[] {
    return uniqueBy(this.passages, ({ source }) => source.id).map(({ lead }) => lead);
  }

  /** In the order of their labels. */
  evidence(): Evidence {
    return withSources(
      this.passages.map(({ passage }) => passage),
      this.passages.map(({ source }) => source),
    );
  }

  /** Words a look for the model, and remembers it. */
  show({ excerpts, leads = [], note, read = [], missed = [], failures = [], stopped }: Found): string {
    this.looks++;
    this.retrieval.read.push(...read);
    this.retrieval.missed.push(...missed);
    this.retrieval.failures.push(...failures);
    this.retrieval.stopped ??= stopped;

    const bySource = new Map<string, Excerpt[]>();
    for (const excerpt of excerpts) addToGroup(bySource, excerpt.source.id, excerpt);
    const texts = [...bySource.values()].map((group) => this.showDocument(group));
    const problems = [...failures, ...missed.map(({ url, reason }) => `Could not read ${url}: ${reason}`)];
    return (
      paragraphs(...texts, leads.length > 0 && `Also: ${this.name(leads)}`, problems.join("\n"), note) ||
      "Nothing matches."
    );
  }

  /** Gives each document an id by which it can be opened. */
  name(leads: Lead[]): string {
    return leads.map((lead) => `${this.idOf(lead)} ${oneLine(lead.title).slice(0, 70)}`).join("; ");
  }

  private showDocument(group: Excerpt[]): string {
    const [{ lead, source }] = group as [Excerpt];
    const inOrder = uniqueBy(
      group.flatMap(({ passages }) => passages),
      ({ id }) => id,
    ).sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
    let previous: Passage | undefined;
    const entries = inOrder.map((passage) => {
      const known = this.passages.findIndex((shown) => shown.passage.id === passage.id);
      const number = known >= 0 ? known + 1 : this.passages.push({ passage: bare(passage), source, lead });
      const entry = known >= 0 ? `[P${number}] (shown before)` : labelledPassage(number, passage, previous);
      if (known < 0) previous = passage;
      return passage.leads?.length ? `${entry}\nLinks: ${this.name(passage.leads)}` : entry;
    });
    return [
      `# ${this.idOf({ ...lead, url: source.kind === "local" ? source.url : cleanUrl(lead.url) })} ${describeSource(source)}`,
      ...entries,
    ].join("\n");
  }

  private idOf(lead: Lead): string {
    const index = this.leads.findIndex(({ url }) => url === lead.url);
    const known = this.leads[index];
    if (!known) return `D${this.leads.push(lead)}`;
    if (lead.hops < known.hops) this.leads[index] = lead;
    return `D${index + 1}`;
  }
}
