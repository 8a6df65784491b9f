// What the judge is shown of the cited files. PDFs and web pages are not read with Conductor's own readers, so that a
// fault in those cannot vouch for itself, and a change to them leaves the judge's requests as they were.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Parser } from "htmlparser2";
import { stem } from "porter2";
import { asData } from "../../agents/guard.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { inBatches, sum } from "../../lists.ts";
import { decodeText } from "../../sources/read/decode.ts";
import { textOf } from "../../sources/read/document.ts";
import { readFileDocument } from "../../sources/read/file.ts";
import { oneLine, paragraphs, wordSet } from "../../text.ts";
import { runSandboxed } from "../../workspace/sandbox/sandbox.ts";
import { type CitedSource, isInCorpus, isPdf, sourceLabel } from "./cited.ts";
import type { CitedStatement } from "./statements.ts";

const PIECE_CHARACTERS = 450;
/** For one statement, besides one for each source that it cites. */
const EXTRA_PIECES = 1;
const BLOCK_TAGS = wordSet("p div li dt dd tr pre blockquote table title h1 h2 h3 h4 h5 h6");
const COMMAND_NOT_FOUND = 127;

interface Piece {
  source: CitedSource;
  text: string;
  stems: Set<string>;
}

/** The cited page of a PDF, or the whole of any other file. */
export async function citedText(corpus: string, { file, page }: CitedSource): Promise<string> {
  if (!isInCorpus(corpus, file)) return "This is not a file of the folder.";
  const path = resolve(corpus, file);
  if (isPdf(file)) return pdfText(corpus, path, page);
  if (/\.x?html?$/i.test(file)) return htmlText(decodeText(readFileSync(path)));
  return readFileDocument(path).then(textOf, (error) => `This file cannot be read: ${messageOf(error)}`);
}

async function pdfText(corpus: string, path: string, page: number | undefined): Promise<string> {
  const pages = page ? ["-f", String(page), "-l", String(page)] : [];
  const command = ["pdftotext", "-q", "-layout", ...pages, path, "-"];
  const { output, exitCode } = await runSandboxed({ command, read: [corpus] }, { timeoutSeconds: 600 });
  if (exitCode === COMMAND_NOT_FOUND)
    throw new UsageError("The judge reads PDFs with pdftotext. Install poppler-utils.");
  return (
    output
      .replace(/ {3,}/g, "  ")
      .replace(/\n\s*\n/g, "\n")
      .trim() || "This page is missing or holds no text."
  );
}

function htmlText(html: string): string {
  const parts: string[] = [];
  let hidden = false;
  const boundary = (tag: string, opens: boolean) => {
    if (["script", "style", "svg"].includes(tag)) hidden = opens;
    if (BLOCK_TAGS.has(tag)) parts.push("\n");
    else if (opens && ["td", "th", "br"].includes(tag)) parts.push(tag === "br" ? " " : " | ");
  };
  new Parser({
    onopentag: (tag) => boundary(tag, true),
    onclosetag: (tag) => boundary(tag, false),
    ontext: (text) => hidden || parts.push(text.replace(/\s+/g, " ")),
  }).end(html);
  return parts.join("").split("\n").map(oneLine).filter(Boolean).join("\n");
}

/** Cited pages whole and, of other files, the pieces that best match each statement, in the files' own order. */
export async function excerptsFor(statements: CitedStatement[], sources: CitedSource[], corpus: string) {
  const pieces: Piece[] = [];
  for (const source of sources) {
    const whole = await citedText(corpus, source);
    const texts = isPdf(source.file) && source.page ? [whole] : cutUp(whole);
    pieces.push(...texts.map((text) => ({ source, text, stems: stemsOf(text) })));
  }
  const shown = new Set(statements.flatMap((statement) => bestPieces(statement, pieces)));
  const excerpts = sources.map((source) => {
    const own = pieces.filter((piece) => piece.source === source);
    const texts = own.filter((piece) => own.length === 1 || shown.has(piece)).map(({ text }) => text);
    return texts.length > 0 && asData(sourceLabel(source), texts.join("\n…\n"));
  });
  return paragraphs(...excerpts);
}

function cutUp(text: string): string[] {
  const sentences = text.split(/(?<=\n|[.。] )/).flatMap((it) => it.match(/.{1,1000}/gsu) ?? []);
  return inBatches(sentences, (batch) => batch.join("").length <= PIECE_CHARACTERS).map((batch) =>
    batch.join("").trim(),
  );
}

function stemsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu)
      ?.map(stem),
  );
}

/** Each next piece is chosen for the words that those before it lack. An uncited statement may draw on any source. */
function bestPieces({ text, cites }: CitedStatement, all: Piece[]): Piece[] {
  const pieces = cites.length > 0 ? all.filter(({ source }) => cites.includes(source.number)) : all;
  const rarity = (word: string) => Math.log((all.length + 1) / (all.filter(({ stems }) => stems.has(word)).length + 1));
  let wanted = [...stemsOf(text)].map((word) => ({ word, weight: rarity(word) }));
  const chosen: Piece[] = [];
  while (chosen.length < cites.length + EXTRA_PIECES) {
    const gains = pieces.map(({ stems }) => sum(wanted.map(({ word, weight }) => (stems.has(word) ? weight : 0))));
    const most = gains.reduce((a, b) => Math.max(a, b), 0);
    const best = most > 0 && pieces[gains.indexOf(most)];
    if (!best) break;
    chosen.push(best);
    wanted = wanted.filter(({ word }) => !best.stems.has(word));
  }
  return chosen;
}
