// The parts of a repository's files that bear on a request, so that an agent starts with those and not with everything.
import { addToGroup, inBatches, sum } from "../../lists.ts";
import { rankPassages } from "../../sources/ranking.ts";
import { looksLikeTest } from "../../workspace/tests/files.ts";
import { looksLikeProse } from "../gates/unseen.ts";

const PIECE_CHARACTERS = 1200;
const MOST_LINES_OF_BLOCK = 40;
/** A piece that scores far below the best one only shares everyday words with the request. */
const LEAST_SHARE_OF_BEST = 0.3;
/** Tests and documentation repeat a feature's words more often than its code does, and would crowd it out. */
const WEIGHT_BESIDE_CODE = 0.5;

/** A run of whole lines. `heading` is its file's path, which counts in the ranking. */
export interface FilePiece {
  heading: string;
  text: string;
  firstLine: number;
  lastLine: number;
}

/** Cuts at blank lines, and by preference before a line that is not indented, so that functions tend to stay whole. */
export function piecesOf(path: string, text: string): FilePiece[] {
  const blocks: string[][] = [];
  for (const line of text.replace(/\n$/, "").split("\n")) {
    const open = blocks.at(-1) ?? [];
    const startsBlock = open.at(-1)?.trim() === "" && /^(\t| {1,4})?\S/.test(line);
    if (blocks.length === 0 || startsBlock || open.length >= MOST_LINES_OF_BLOCK) blocks.push([line]);
    else open.push(line);
  }
  const fits = (batch: string[][]) => sum(batch.flat().map(({ length }) => length + 1)) <= PIECE_CHARACTERS;
  let lastLine = 0;
  return inBatches(blocks, fits).map((batch) => {
    const lines = batch.flat();
    lastLine += lines.length;
    return { heading: path, text: lines.join("\n"), firstLine: lastLine - lines.length + 1, lastLine };
  });
}

/** Those that match `about`, best first. */
export function bestPieces(pieces: FilePiece[], about: string): FilePiece[] {
  const searched = pieces.map((piece) => ({ heading: piece.heading, text: withWordsOfNames(piece.text), piece }));
  const ranked = rankPassages(withWordsOfNames(about), searched, Number.POSITIVE_INFINITY)
    .map(({ piece, score }) => ({ piece, score: score * weightOf(piece.heading) }))
    .sort((one, other) => other.score - one.score);
  return ranked.filter(({ score }) => score >= LEAST_SHARE_OF_BEST * (ranked[0]?.score ?? 0)).map(({ piece }) => piece);
}

const weightOf = (path: string) => (looksLikeTest(path) || looksLikeProse(path) ? WEIGHT_BESIDE_CODE : 1);

/** A request says "due date" where the code says `checkDueDate`. The whole name still counts, for one that quotes it. */
function withWordsOfNames(text: string): string {
  return text.replace(/[A-Za-z\d]+/g, (name) => {
    const words = name.replace(/(?<=[a-z\d])(?=[A-Z])/g, " ");
    return words === name ? name : `${name} ${words}`;
  });
}

/** As many of `pieces` as fit, taken in their order, by file. */
export function fitted(pieces: FilePiece[], characters: number): Map<string, FilePiece[]> {
  const byFile = new Map<string, FilePiece[]>();
  let room = characters;
  for (const piece of pieces) {
    const isTaken = byFile.get(piece.heading)?.some(({ firstLine }) => firstLine === piece.firstLine);
    if (isTaken || piece.text.length > room) continue;
    room -= piece.text.length;
    addToGroup(byFile, piece.heading, piece);
  }
  return byFile;
}

/** The chosen pieces of a file, with a notice for each gap that gives the lines to `Read`. */
export function withGaps(chosen: FilePiece[], whole: string): string {
  const gap = (from: number, to: number) => (from <= to ? [`[Lines ${from} to ${to} are not shown.]`] : []);
  const parts: string[] = [];
  let next = 1;
  for (const { text, firstLine, lastLine } of chosen.toSorted((one, other) => one.firstLine - other.firstLine)) {
    parts.push(...gap(next, firstLine - 1), text);
    next = lastLine + 1;
  }
  return [...parts, ...gap(next, whole.replace(/\n$/, "").split("\n").length)].join("\n");
}
