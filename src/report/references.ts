// Where each citation points. A page, slide or cell is named beside its marker. A section or paragraph would
// crowd the text, so it stands in the source's reference, and the marker gets its letter.
import { uniqueBy } from "../lists.ts";
import type { Passage, Source } from "../sources/types.ts";
import { citedPassages, citedSources, isLocal, originOf } from "./citations.ts";
import { fill, type Labels, labelsOf } from "./labels.ts";
import { literalText, shorten } from "./plain.ts";
import type { ReportSource, ReportText, Sentence } from "./types.ts";

/** Unicode has no raised q. */
const LETTERS = "abcdefghijklmnoprstuvwxyz";
const RAISED_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ";

export interface Place {
  name: string;
  /** The source's link with a fragment, where one leads to this place. */
  link?: string;
  /** Set on a section of a source that is cited in several places. */
  letter?: string;
  ocr?: boolean;
}

export interface Reference {
  source: ReportSource;
  /** A web address, or a file's path from the folder that was given. */
  link?: string;
  /** The site or path, the date and any retraction. */
  details: string[];
  places: Place[];
}

/** One marker after a statement. */
export interface Citation {
  number: number;
  letters: string;
  /** The places to name beside it. */
  places: Place[];
}

export function raised(letters: string): string {
  return [...letters].map((letter) => RAISED_LETTERS[LETTERS.indexOf(letter)]).join("");
}

export function referencesOf(report: ReportText): Reference[] {
  const labels = labelsOf(report);
  const cited = citedPassages(report.sections, report.passages);
  return citedSources(report).map((source) => {
    const passages = cited.filter(({ sourceId }) => sourceId === source.id);
    const inOrder = passages.toSorted((a, b) => (a.page ?? 0) - (b.page ?? 0));
    const reference = referenceTo(source, inOrder, labels);
    const isAllInOnePlace = new Set(passages.map((passage) => keyOf(placeOfPassage(passage, source, labels)))).size < 2;
    // An extract's heading already names its section.
    const sections = isAllInOnePlace || report.extracts ? [] : reference.places.filter(isSection);
    for (const [index, section] of sections.entries()) section.letter = LETTERS[index];
    return reference;
  });
}

export function referenceTo(source: ReportSource, passages: Passage[], labels: Labels): Reference {
  const origin = originOf(source);
  const details = [origin === source.title ? "" : origin, literalText(source.date ?? "")];
  const places = passages.flatMap((passage) => placeOfPassage(passage, source, labels) ?? []);
  return {
    source,
    link: linkTo(source),
    details: [...details, source.retracted ? labels.retracted : ""].filter(Boolean),
    places: uniqueBy(places, keyOf),
  };
}

/** Looks up the markers to print after a statement, in rising order. */
export function citationFinder(report: ReportText): (sentence: Pick<Sentence, "passageIds">) => Citation[] {
  const labels = labelsOf(report);
  const references = referencesOf(report);
  const passages = new Map(report.passages.map((passage) => [passage.id, passage]));
  return ({ passageIds }) => {
    const cited = passageIds.flatMap((id) => passages.get(id) ?? []);
    return references.flatMap(({ source, places: all }) => {
      const own = cited.filter(({ sourceId }) => sourceId === source.id);
      if (own.length === 0) return [];
      const keys = new Set(own.map((passage) => keyOf(placeOfPassage(passage, source, labels))));
      const places = all.filter((place) => keys.has(keyOf(place)));
      const isNamedHere = (place: Place) =>
        place.ocr || !isSection(place) || (!place.letter && all.some(({ letter }) => letter));
      const letters = places.map(({ letter }) => letter).join("");
      return { number: source.number ?? 0, letters, places: places.filter(isNamedHere) };
    });
  };
}

function placeOfPassage(passage: Passage, source: Source, labels: Labels): Place | undefined {
  const { page, anchor, ocr } = passage;
  const location = shorten(literalText(locationOf(passage) ?? ""), 80);
  const pages = /^p\. (.+)/.exec(location)?.[1];
  const name = [pages ? fill(labels.page, { pages }) : location, ocr && "OCR"].filter(Boolean).join(" ");
  if (!name) return undefined;
  const fragment = pages && page ? `page=${page}` : anchor && encodeURIComponent(literalText(anchor));
  const link = linkTo(source)?.replace(/#.*/, "");
  return { name, ...(link && fragment && { link: `${link}#${fragment}` }), ...(ocr && { ocr }) };
}

/** A passage that was stored without a location still has its page. */
function locationOf({ location, page }: Passage): string | undefined {
  return location ?? (page ? `p. ${page}` : undefined);
}

/** A file's address would tell the reader about this machine, and lead nowhere on theirs. */
function linkTo({ url, path }: Source): string | undefined {
  if (!isLocal(url)) return url;
  if (!url.startsWith("file:") || !path) return undefined;
  return literalText(path) === path ? path.split("/").filter(Boolean).map(encodeURIComponent).join("/") : undefined;
}

const isSection = ({ name }: Place): boolean => /^(?:§|(?:below )?¶)/.test(name);

/** Passages of one section may have several anchors. The section is still one place. */
const keyOf = (place?: Place): string => (place && isSection(place) ? place.name : `${place?.name} ${place?.link}`);
