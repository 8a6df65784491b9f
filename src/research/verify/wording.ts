// Comparing words: quotations, names, and sentences that repeat their source.

/** The languages that code can tell. Both write decimals with a point. */
export type Language = "english" | "chinese" | "other";

const ENGLISH = /\b(?:the|of|and|is|are|were|has|have|had|with|that|for|from|by|its|which|at|to|his|he|she|it|be)\b/gi;
const NOT_ENGLISH = /\s(?:der|die|das|und|von|ist|les?|la|des|et|est|el|los|del|que|het|een|di|não|się)\s/g;

export function languageOf(text: string): Language {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const latin = count(/\p{sc=Latin}+/gu);
  if (count(/\p{sc=Han}/gu) > latin) return /\p{sc=Hiragana}/u.test(text) ? "other" : "chinese";
  const english = count(ENGLISH);
  return english > count(NOT_ENGLISH) && english >= latin / 30 && latin > count(/[^\P{L}\p{sc=Latin}]+/gu)
    ? "english"
    : "other";
}

/** For a text too short to tell: nothing in it points to another language. */
export function mayBeEnglish(text: string): boolean {
  return languageOf(text) === "english" || !(/[^\P{L}a-zA-Z]/u.test(text) || text.match(NOT_ENGLISH));
}

const TOKEN =
  /(?:(?<![\p{L}\d])[-−](?=\d))?\d+(?:[.,]\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}%$€£¥<>≤≥]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}]){1,100}/gu;

/** The words and figures of a text between single spaces. Case, spacing, accents and punctuation are gone. */
export function wordingOf(text: string): string {
  const folded = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\p{Cf}]/gu, "")
    .toLowerCase();
  return ` ${(folded.match(TOKEN) ?? []).join(" ")} `;
}

/** A text with its `wordingOf`, for one that is compared many times. */
export interface Worded {
  text: string;
  wording: string;
}

const QUOTATION =
  /“([^“”]{1,2000})”|"([^"]{1,2000})"|„([^„“]{1,2000})“|«([^«»]{1,2000})»|「([^「」]{1,2000})」|(?<![\p{L}\d])['‘]((?:[^'‘’]|['’](?=\p{L})){1,500})['’](?![\p{L}\d])/gu;
const LEFT_OUT = /\.{3}|…+|\[[^[\]]{0,60}\]/;

export function quotationsIn(text: string): string[] {
  return [...text.matchAll(QUOTATION)].map((match) => match.slice(1).join(""));
}

/** Whether a `wordingOf` text holds a quotation. Its parts, around an ellipsis or an insertion, must come in order. */
export function holdsQuotation(wording: string, quotation: string): boolean {
  let from = 0;
  for (const part of quotation.split(LEFT_OUT).map(wordingOf)) {
    if (part.trim() === "") continue;
    const at = wording.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length - 1;
  }
  return true;
}

const SPEAKING = /\b(?:said|says|told|wrote|writes|stated|states|called|calls|described|warned)\b|说|表示/;

/** Quotation marks also go around titles and terms, which a source need not spell out. */
export function isSpeech(quotation: string, sentence: string): boolean {
  const isTitle =
    /^\p{Lu}/u.test(quotation) && !/(?<![\p{L}'’])\p{Ll}{4}/u.test(quotation) && namesIn(quotation).length > 0;
  const shortest = (SPEAKING.test(sentence) ? 3 : 5) * (languageOf(quotation) === "chinese" ? 2 : 1);
  return !isTitle && wordCount(quotation) >= shortest;
}

function wordCount(text: string): number {
  return wordingOf(text).trim().split(" ").length;
}

/** Capitalised words, apart from the one that starts the sentence. */
export function namesIn(text: string): string[] {
  return [...new Set(text.match(/(?<=[\s("“])\p{Lu}[\p{L}\p{M}]{2,40}/gu))];
}

const QUALIFIER =
  /\b(?:not|no|never|nor|neither|none|nobody|nothing|without|cannot|t|false\w*|untrue|myths?|wrong\w*|incorrect\w*|mistaken\w*|misconceptions?|den\w+|disput\w+|doubt\w*|refut\w+|reject\w+|debunk\w+|unlikely|unclear|rumou?r\w*|alleg\w+|claim\w*|believ\w+|thought|think|argu\w+|suggest\w*|assum\w+|suppos\w+|imagine|say|says|said|predict\w*|expect\w*|forecast\w*|hope\w*|if|unless|whether|when|until|only|except|but|may|might|could|would|should|some|few|perhaps|possibly)\b/;

/**
 * Whether a source's sentence says a claim in the same words. It may have further clauses, in English, where code can
 * see that they do not deny, hedge or attribute it.
 */
export function repeats(
  { text: sentence, wording: said }: Worded,
  { text: claim, wording: claimed }: Worded,
  language: Language,
): "whole" | "part" | undefined {
  if (!said.includes(claimed) || claimed.trim() === "") return undefined;
  if (/[?？]\W*$/.test(sentence) && !/[?？]/.test(claim)) return undefined;
  if (said === claimed) return "whole";
  const breaks = [...sentence.matchAll(/[,;] | and |$/g)].map(
    ({ index }) => wordingOf(sentence.slice(0, index)).length,
  );
  const start = said.indexOf(claimed);
  const isClause = (start === 0 || breaks.includes(start + 1)) && breaks.includes(start + claimed.length);
  const isSafe = language === "english" && wordCount(claim) >= 5 && !QUALIFIER.test(said.replace(claimed, " "));
  return isClause && isSafe ? "part" : undefined;
}

const REFERS_BACK =
  /^(?:(?:It|Its|They|Their|He|His|She|Her|This|That|These|Those|Such|Both|Neither|Others?|Another|The (?:latter|former|same|other))\b|这|该|其(?!实)|它|他|她|此|上述|前者|后者)/;
const CONNECTIVE =
  /^(?:(?:However|Moreover|Furthermore|Additionally|Also|Meanwhile|Similarly|Likewise|Nevertheless|Nonetheless|Still|Instead|Consequently|Therefore|Thus|Conversely|In addition|[IB][ny] (?:contrast|comparison)|As a result|For (?:example|instance)|On the other hand|Even so), |(?:But|Yet|And|So(?! far))\s|(?:然而|但是|不过|此外|另外|因此|同时|例如|相比之下)，?)/;

export function refersBack(text: string): boolean {
  return REFERS_BACK.test(withoutConnective(text));
}

/** A sentence without the "However," that tied it to the one before. */
export function withoutConnective(text: string): string {
  const rest = text.replace(CONNECTIVE, "");
  return rest === text ? text : rest.replace(/^\p{Ll}(?!\p{Lu})/u, (letter) => letter.toUpperCase());
}
