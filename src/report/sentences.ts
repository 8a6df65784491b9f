import { maskCode } from "./plain.ts";

/** Closing punctuation, then any closing quotes or bold, then any markers such as `[P1]` that were put after it. */
const ENDING = /([.!?।؟]+|[。！？]+)["'”’»)）」』]*(?:\*\*(?![\p{L}\p{N}]))?((?:\s?[[【][^[\]【】]{1,400}[\]】])*)/gu;

/** These stand before a name, so a capital letter after one starts no sentence. */
const BEFORE_NAME =
  /(?:^|[\s("“])(?:Mr|Mrs|Ms|Dr|Prof|Sr|Sra|St|Mt|Ft|Gen|Col|Lt|Capt|Sgt|Sen|Rep|Gov|Rev|Hon|Mme|vs?|cf|e\.g|i\.e|z|bzw|\p{Lu})$/u;
const BEFORE_NUMBER =
  /(?:^|[\s(])(?:No|Nr|Fig|Vol|Art|Sec|Ch|Eq|pp?|ca?|approx|est|al|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)$/i;
/** These may also end a sentence, which only the next word can tell. */
const EITHER_WAY = /(?:^|[\s(])(?:(?:\p{L}{1,2}\.)+\p{L}|Inc|Ltd|Co|Corp|Jr|Bros|etc|al)$/u;
const COMMON_OPENER = /^(?:The|This|That|These|Those|It|Its|They|He|She|We|In|On|By|But|An?|However|There)\s/;

/** Splits one paragraph. A marker stays with the sentence that it follows. */
export function splitSentences(paragraph: string): string[] {
  const masked = maskCode(paragraph).replace(/\[[^[\]]{1,400}\]/g, (marker) => marker.replaceAll(".", " "));
  const sentences: string[] = [];
  let start = 0;
  for (const match of masked.matchAll(ENDING)) {
    const end = match.index + match[0].length;
    const before = masked.slice(Math.max(0, match.index - 20), match.index);
    if (!endsSentence(before, match[1] ?? "", Boolean(match[2]), masked.slice(end, end + 20))) continue;
    sentences.push(paragraph.slice(start, end));
    start = end;
  }
  return [...sentences, paragraph.slice(start)].map((sentence) => sentence.trim()).filter(Boolean);
}

function endsSentence(before: string, mark: string, cited: boolean, after: string): boolean {
  if (/[。！？]/.test(mark)) return !/^[。，、；]/.test(after);
  if (!/^\s/.test(after)) return false;
  const next = after.trimStart();
  // After a citation, even a lower-case name such as "rsync" starts a sentence. "iPhone" and "pg_dump" always do.
  if (before.endsWith("]") || (cited && !EITHER_WAY.test(before))) return true;
  if (/^\p{Ll}(?!\p{Lu}|\w*_)/u.test(next)) return false;
  if (cited || mark !== ".") return true;
  if (EITHER_WAY.test(before) || BEFORE_NAME.test(before)) {
    return COMMON_OPENER.test(next) && !/\b(?:e\.g|i\.e|cf|vs?)$/.test(before);
  }
  return !(BEFORE_NUMBER.test(before) && /^\d/.test(next));
}

export function isCompleteSentence(text: string): boolean {
  return /[.!?।؟。！？]["'”’»)）」』*]*$/.test(text);
}
