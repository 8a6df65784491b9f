import { addToGroup, uniqueBy } from "../../lists.ts";
import { paced } from "../../sources/local/pace.ts";
import { holds, literalPattern } from "../../sources/ranking.ts";
import type { Library, LibraryHit, Passage, Source } from "../../sources/types.ts";
import { plural } from "../../text.ts";
import type { ResearchContext } from "../context.ts";
import type { Evidence } from "../state.ts";
import { bestFirst, leadOf, searchInHand } from "./ranking.ts";
import type { Collection, Within } from "./types.ts";

const DOCUMENTS_PER_QUERY = 12;
const LONGEST_SCRAP = 160;
const MOST_LISTED = 60;

/** The run's files. `earlier` is what a follow-up inherits, and stands in for any document that it no longer has. */
export function fileCollection(library: Library | undefined, earlier: Evidence, context: ResearchContext): Collection {
  const files = library?.files ?? [];
  const present = new Set(files.map(({ id }) => id));
  const inherited = earlier.sources.filter(({ id }) => !present.has(id));
  const sources = [...files, ...inherited];
  const byUrl = new Map(sources.map((source) => [source.url, source]));
  const sourceAt = (url: string): Source | undefined => byUrl.get(url) ?? byUrl.get(url.replace(/#.*/, ""));
  const inheritedPassages = (among: Source[]) =>
    earlier.passages.filter(({ sourceId }) => !present.has(sourceId) && among.some(({ id }) => id === sourceId));

  const sourcesIn = (within: Within): Source[] =>
    typeof within === "string" ? under(within, sources) : [sourceAt(within.url) ?? []].flat();

  function sourcesWithin(within: Within | undefined): Source[] | undefined {
    if (!within) return undefined;
    const among = sourcesIn(within);
    if (among.length === 0)
      throw new Error(`There is no such file or folder. The top folder has:\n${listing("", files)}`);
    return among;
  }

  const collection: Collection = {
    has: (within) => sourcesIn(within).length > 0,

    async search(_run, words, within) {
      const among = sourcesWithin(within);
      const found = await paced(
        () => library?.search(words, DOCUMENTS_PER_QUERY, { among, widen: !context.runner }) ?? [],
      );
      const hits = found.map((hit) => (library ? withoutScraps(hit, library) : hit));
      const fromEarlier = searchInHand(words, inheritedPassages(among ?? inherited), inherited);
      return {
        excerpts: [
          ...bestFirst(fromEarlier, context).slice(0, hits.length > 0 ? 2 : undefined),
          ...bestFirst(hits, context),
        ],
      };
    },

    searchAtHand: (run, words) => collection.search(run, words),

    async find(_run, text, within) {
      const among = sourcesWithin(within);
      const pattern = literalPattern(text);
      const holders = inheritedPassages(among ?? inherited).filter((passage) => holds(passage, pattern));
      const hits = [
        ...(await paced(() => library?.find(text, among) ?? [])),
        ...searchInHand(text, holders, inherited),
      ];
      return { excerpts: bestFirst(hits, context) };
    },

    async read(_run, lead) {
      const source = sourceAt(lead.url);
      if (!source) throw new Error("That file is no longer there.");
      const passages = present.has(source.id)
        ? (library?.passagesOf(source) ?? [])
        : inheritedPassages([source]).map((passage, index) => ({ position: index, ...passage }));
      return { source: { reason: "opened by a researcher", ...source }, passages };
    },

    follow({ url, text }, { hops }) {
      const target = sourceAt(url);
      return target && present.has(target.id) ? { url, title: text, hops: hops + 1 } : undefined;
    },

    folders: {
      list: (folder) => listing(folder, files),
      leadTo(written) {
        const [path = "", anchor] = files.some((file) => file.path === written) ? [written] : written.split("#");
        const exact = files.filter((file) => file.path === tidy(path));
        const [file, rival] = exact.length > 0 ? exact : files.filter((file) => file.path?.endsWith(`/${tidy(path)}`));
        return file && !rival ? { ...leadOf(file), url: anchor ? `${file.url}#${anchor}` : file.url } : undefined;
      },
    },
  };
  return collection;
}

/** A footer or a caption wins a search by being short and sharing a heading. What was wanted is the page's table. */
function withoutScraps(hit: LibraryHit, library: Library): LibraryHit {
  const isScrap = ({ page, text }: Passage) => page !== undefined && text.length < LONGEST_SCRAP;
  if (!hit.passages.some(isScrap)) return hit;
  const longestFirst = library.passagesOf(hit.source).toSorted((a, b) => b.text.length - a.text.length);
  const passages = hit.passages.flatMap((passage) => {
    const body = longestFirst.find(({ page, heading }) => page === passage.page && heading === passage.heading);
    return isScrap(passage) && body ? [{ ...body, score: passage.score }, passage] : passage;
  });
  return { ...hit, passages: uniqueBy(passages, ({ id }) => id) };
}

const tidy = (path: string): string => path.trim().replace(/^\.?\/+|^\.$|[/*]+$/g, "");

/** The files in a folder, or those whose paths begin so. */
function under(start: string, files: Source[]): Source[] {
  const inFolder = files.filter(({ path }) => path?.startsWith(`${tidy(start)}/`));
  return inFolder.length > 0 ? inFolder : files.filter(({ path }) => path?.startsWith(tidy(start)));
}

/** A few files are all named. Of many, each folder is one line, and so are names that begin alike. */
export function listing(start: string, files: Source[]): string {
  const inside = under(start, files);
  if (inside.length === 0) return "Nothing is there.";
  const line = ({ path = "", title }: Source): string =>
    path.endsWith(title) ? path : `${path}: ${title.slice(0, 70)}`;
  if (inside.length <= MOST_LISTED / 2) return inside.map(line).join("\n");

  const groups = new Map<string, Source[]>();
  const from = tidy(start).length + 1;
  const isFlat = inside.length > MOST_LISTED;
  for (const file of inside) {
    const path = file.path ?? "";
    const slash = path.indexOf("/", from);
    const wordEnd = isFlat ? path.slice(from).search(/[-_ ]/) : -1;
    const end = slash >= 0 ? slash : wordEnd >= 0 ? from + wordEnd : path.length;
    addToGroup(groups, path.slice(0, end + 1), file);
  }
  const lines = [...groups]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, [first, ...others]]) =>
      first && others.length === 0 ? line(first) : `${name}* (${plural(others.length + 1, "file")})`,
    );
  const rest = lines.length - MOST_LISTED;
  return [...lines.slice(0, MOST_LISTED), ...(rest > 0 ? [`…and ${rest} more. List the start of a name.`] : [])].join(
    "\n",
  );
}
