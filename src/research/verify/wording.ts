// Comparing words, whatever their case, spacing and punctuation.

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
