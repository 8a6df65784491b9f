// The pages of the simulated web: saved news articles, or generated pages of the same sizes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { nth } from "../shared.ts";
import { draw, shuffled, wordsIn } from "./prose.ts";

export interface Page {
  path: string;
  html: Buffer;
  /** The article alone. */
  text: string;
  /** A word that this page uses often and the others seldom. A search for it finds the page. */
  keyword: string;
}

export const PAGE_COUNT = 40;

export function loadPages(dataFolder?: string): Page[] {
  return dataFolder ? savedPages(join(dataFolder, "pages-zyte/dev")) : generatedPages();
}

function savedPages(folder: string): Page[] {
  const lines = readFileSync(join(folder, "pages.jsonl"), "utf8").trim().split("\n");
  const items: { url: string; file: string; text: string }[] = lines.map((line) => JSON.parse(line));
  const english = items.filter(({ text }) => (text.match(/ the /g)?.length ?? 0) >= 5).slice(0, PAGE_COUNT);
  const vocabularies = english.map(({ text }) => wordsIn(text.toLowerCase()).filter((word) => word.length > 4));
  const taken = new Set<string>();
  return english.map(({ url, file, text }, index) => {
    const own = nth(vocabularies, index);
    const weight = (word: string) =>
      own.filter((other) => other === word).length / vocabularies.filter((words) => words.includes(word)).length;
    const candidates = [...new Set(own)].filter((word) => !taken.has(word)).map((word) => ({ word, by: weight(word) }));
    const keyword = nth(
      candidates.sort((a, b) => b.by - a.by),
      0,
    ).word;
    taken.add(keyword);
    return { path: new URL(url).pathname, html: gunzipSync(readFileSync(join(folder, file))), text, keyword };
  });
}

/** The middle of each tenth of the saved pages, by size. */
const PAGE_BYTES = [40, 51, 55, 75, 105, 120, 141, 184, 247, 428].map((kilobytes) => kilobytes * 1000);
const ARTICLE_LENGTHS = [800, 1250, 1830, 2180, 3280, 3990, 4740, 5600, 8190, 13_360];

const NOUNS = `council harbour survey budget railway clinic market season report village factory museum teacher engineer
  farmer contract bridge festival reservoir library company journey winter programme committee airport orchard tunnel
  hospital minister student district payment coastline network vehicle forecast workshop election inquiry`.split(/\s+/);
const VERBS = `opened delayed funded reviewed praised replaced measured visited closed expanded described repaired
  approved questioned moved joined planned changed supported studied`.split(/\s+/);
const LINKS = "in of for with after before near and from at".split(" ");
const SYLLABLES = "bar cor del fen gal hul kir lom".split(" ");
const ENDINGS = "wick stad mont dorf holm".split(" ");

function generatedPages(): Page[] {
  const keywords = SYLLABLES.flatMap((start) => ENDINGS.map((end) => `${start}a${end}`));
  return shuffled(keywords, "pages").map((keyword, index) => {
    const paragraphs = generatedArticle(keyword, nth(ARTICLE_LENGTHS, (index * 7) % ARTICLE_LENGTHS.length));
    const html = generatedMarkup(keyword, paragraphs, nth(PAGE_BYTES, index % PAGE_BYTES.length));
    const path = `/news/2019/11/19/what-happened-in-${keyword}-and-why-it-matters`;
    return { path, html: Buffer.from(html), text: paragraphs.join("\n\n"), keyword };
  });
}

/** Paragraphs of made-up news about one place. */
export function generatedArticle(place: string, length: number): string[] {
  let drawn = 0;
  const any = (words: string[]) => words[Math.floor(draw(place, drawn++) * words.length)];
  const more = () => `${any(LINKS)} the ${any(NOUNS)}`;
  const sentence = () => `The ${any(NOUNS)} ${any(VERBS)} the ${any(NOUNS)} ${more()} that was ${any(VERBS)} ${more()}`;
  const paragraphs: string[] = [];
  for (let written = 0; written < length; written += nth(paragraphs, -1).length) {
    paragraphs.push(`${sentence()} in ${place}. ${sentence()}. ${sentence()}.`);
  }
  return paragraphs;
}

/** As on a news site, most of the bytes are scripts and menus. */
export function generatedMarkup(keyword: string, paragraphs: string[], bytes: number): string {
  const title = `What happened in ${keyword}, and why it matters`;
  const article = `<article><h1>${title}</h1>${paragraphs.map((text) => `<p>${text}</p>`).join("\n")}</article>`;
  const fill = (piece: string, share: number) => piece.repeat(((bytes - article.length) * share) / piece.length);
  const script = fill('window.slots.push({"name":"sidebar","sizes":[[300,250],[300,600]],"lazy":true});\n', 0.55);
  const link = '<a class="menu__link menu__link--plain" data-track="navigation" href="/section/latest">Latest</a>';
  const menu = `<ul class="menu">${fill(`<li class="menu__item menu__item--second-level">${link}</li>\n`, 0.225)}</ul>`;
  const head = `<head><meta charset="utf-8"><title>${title}</title><script>${script}</script></head>`;
  return `<!doctype html><html lang="en">${head}<body><nav>${menu}</nav>${article}<footer>${menu}</footer></body></html>`;
}
