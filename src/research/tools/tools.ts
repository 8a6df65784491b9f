// A researcher's five tools. They are the same for files, uploads and the web.
import { z } from "zod";
import { defineTool, type Tool } from "../../agents/types.ts";
import type { Run } from "../../engine/types.ts";
import { uniqueBy } from "../../lists.ts";
import { withoutCopies } from "../../sources/copies.ts";
import type { DocumentPassage } from "../../sources/types.ts";
import { paragraphs, plural } from "../../text.ts";
import type { Effort } from "../effort.ts";
import { MAX_QUERY_LENGTH } from "../questions.ts";
import { bare } from "./ranking.ts";
import { outlineOf, passageAt, stretchAround } from "./sections.ts";
import type { Shown } from "./shown.ts";
import type { Collection, Excerpt, Found, Lead, OpenDocument, Within } from "./types.ts";

const OTHER_DOCUMENTS = 4;
const LINKS = { ofProse: 4, ofStretch: 60 };

/** Where one researcher looks, and what it has seen there. */
export interface Looking {
  collection: Collection;
  shown: Shown;
  effort: Effort;
}

/** With `approvedWordsOnly`, no word of a model's goes to a search provider. */
export function researchTools(looking: Looking, { approvedWordsOnly = false } = {}): Tool[] {
  const { collection, shown, effort } = looking;
  const { folders } = collection;
  const reading = { concurrent: true, show: (found: Found) => shown.show(found) };
  const within = z
    .string()
    .optional()
    .describe(folders ? "A folder, a file or an id" : "A site or an id");
  const titleOf = (target: string): string => leadAt(looking, target)?.title ?? target;

  const search = defineTool({
    name: "search",
    description: "The passages that best match a few keywords.",
    input: z.object({ words: z.string(), within }),
    ...reading,
    async execute({ words, within }, run) {
      const scope = scopeOf(looking, within);
      if (approvedWordsOnly && typeof scope !== "object") throw new Error("Here you may search only within a page.");
      const found = await collection.search(run, words.slice(0, MAX_QUERY_LENGTH), scope);
      return leading(found, effort.searchCharacters, shown);
    },
  });
  const find = defineTool({
    name: "find",
    description: `Passages that hold exactly this text, in any case${folders ? "" : ", on the pages seen so far"}.`,
    input: z.object({ text: z.string(), within }),
    ...reading,
    async execute({ text, within }, run) {
      if (text.trim().length < 2) throw new Error("Give at least two characters.");
      const found = await collection.find(
        run,
        text.slice(0, MAX_QUERY_LENGTH),
        scopeOf(looking, within),
        shown.documents(),
      );
      // Asking again gives the next ones.
      const isNew = ({ passages }: Excerpt) => !passages.every((passage) => shown.has(passage));
      const unseen = found.excerpts.filter(isNew);
      const best = leading({ ...found, excerpts: unseen }, effort.openCharacters);
      const more = unseen.length - best.excerpts.length;
      const seen = found.excerpts.flatMap(({ passages }) =>
        passages.flatMap((passage) => shown.labelOf(passage) ?? []),
      );
      const note = paragraphs(
        seen.length > 0 && `Shown before: ${seen.join(", ")}.`,
        more > 0 && `At least ${plural(more, "more passage")} hold it. Ask again for them.`,
      );
      return { ...best, note };
    },
  });
  const open = defineTool({
    name: "open",
    description:
      "The section, page or table around a passage (P3), or at a place in a document, less what you have been shown. Open it again to read on.",
    input: z.object({
      target: z.string().describe(`P3 or D2${folders ? ", or a path" : ""}`),
      at: z.string().optional().describe("A heading, a page number, or words to look for"),
    }),
    ...reading,
    subject: ({ target, at }) => [titleOf(target), at].filter(Boolean).join(": "),
    execute: ({ target, at }, run) =>
      inDocument(run, looking, target, (document, lead) => openAt(looking, document, lead, target, at)),
  });
  const outline = defineTool({
    name: "outline",
    description: "A document's headings.",
    input: z.object({ target: z.string() }),
    ...reading,
    subject: ({ target }) => titleOf(target),
    execute: ({ target }, run) =>
      inDocument(run, looking, target, ({ passages }) => ({ excerpts: [], note: outlineOf(passages) })),
  });
  const list =
    folders &&
    defineTool({
      name: "list",
      description: "The files in a folder, or whose paths begin so.",
      input: z.object({ folder: z.string() }),
      concurrent: true,
      execute: async ({ folder }) => folders.list(folder),
    });
  return [search, find, open, outline, ...(list ? [list] : [])];
}

/** The best passages that fit in `room`, and the names of a few more documents. One shown before takes no room. */
export function leading(found: Found, room: number, shown?: Shown): Found {
  let used = 0;
  const distinct = withoutCopies(found.excerpts, ({ passages }) => passages[0]?.text ?? "", 40);
  const excerpts = distinct.filter(({ passages: [passage] }) => {
    if (!passage || used >= room) return false;
    const length = shown?.has(passage) ? room / 8 : passage.text.length;
    if (used > 0 && used + length > 1.3 * room) return false;
    used += length;
    return true;
  });
  const rest = found.excerpts.filter(({ source }) => !excerpts.some((excerpt) => excerpt.source.id === source.id));
  const others = [...rest.map(({ lead, source }) => ({ ...lead, title: source.title })), ...(found.leads ?? [])];
  return { ...found, excerpts, leads: uniqueBy(others, ({ url }) => url).slice(0, OTHER_DOCUMENTS) };
}

function leadAt({ shown, collection }: Looking, target: string): Lead | undefined {
  return shown.leadAt(target) ?? shown.passageAt(target)?.lead ?? collection.folders?.leadTo(target);
}

export function scopeOf(looking: Looking, within: string | undefined): Within | undefined {
  return within?.trim() ? (leadAt(looking, within) ?? within) : undefined;
}

async function inDocument(
  run: Run,
  looking: Looking,
  target: string,
  look: (document: OpenDocument, lead: Lead) => Found,
): Promise<Found> {
  const lead = leadAt(looking, target);
  if (!lead) {
    const paths = looking.collection.folders ? ", or the path of a file" : ". An address cannot be opened";
    throw new Error(`There is no such document. Give an id that you were shown${paths}.`);
  }
  const document = await looking.collection.read(run, lead);
  return "excerpts" in document ? document : { ...look(document, lead), read: document.read };
}

function openAt(looking: Looking, { source, passages }: OpenDocument, lead: Lead, target: string, at?: string): Found {
  const { shown, collection, effort } = looking;
  const pointed = shown.passageAt(target)?.passage.id;
  const anchor = URL.parse(lead.url)?.hash.slice(1);
  const isAnchored = ({ anchors = [] }: DocumentPassage) =>
    anchors.some((id) => anchor === id || anchor === encodeURI(id));
  const start = passages.find(({ id }) => id === pointed) ?? passages.find(isAnchored);
  const place = at?.trim()
    ? passageAt(passages, at)
    : start
      ? { start }
      : passages[0] && { start: passages[0], depth: 0 };
  if (!place) return { excerpts: [], note: `Nothing there matches. Its outline:\n${outlineOf(passages)}` };

  const { stretch, isCut } = stretchAround(passages, place, effort.openCharacters, (passage) => shown.has(passage));
  let linksLeft = LINKS.ofStretch;
  // A search shows no links, so the passage that was pointed at comes again, for those.
  const again = start?.links && shown.has(start) ? [start] : [];
  const withLeads = [...again, ...stretch].map((passage) => {
    const leads = uniqueBy(passage.links ?? [], ({ url }) => url).flatMap(
      (link) => collection.follow(link, { ...lead, source }) ?? [],
    );
    const offered = leads.slice(0, Math.min(linksLeft, passage.contents ? Infinity : LINKS.ofProse));
    linksLeft -= offered.length;
    return { ...bare(passage), leads: offered };
  });
  if (withLeads.length === 0) return { excerpts: [], note: "You have been shown all of that." };
  const note = paragraphs(
    "isGuess" in place && "(No heading has that name. This is the best match for its words.)",
    isCut && "(It goes on.)",
  );
  return { excerpts: [{ lead, source, passages: withLeads }], note };
}
