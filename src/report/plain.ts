// A report's text: one line whose only markup is code spans and bold. Each format escapes it when it shows it.
import { oneLine } from "../text.ts";

const ELISION = "…";

/** Controls, direction overrides, and what XML cannot hold. Joiners stay, since some scripts and emoji need them. */
const INVISIBLE = /(?![\t\n\r\f\v\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Noncharacter_Code_Point}]/gu;
const CODE_SPAN = /(?<!`)(`[^`]+`|``[^`]+(?:`[^`]+)*``)(?!`)/;
/** Stars that touch a name or a slash, as in `2**8` or a glob, stress nothing. */
const BOLD = /(?<![\w*/])\*\*(?![\s*/])(?:(?!\*\*).)+(?<![\s*/])\*\*(?![\w*/])/g;
const IMAGE = /!\[[^[\]]*\]\((?:[^()]|\([^()]*\))*\)/g;
/** Not `handlers[0](event)`. */
const LINK = /(?<!\w)\[([^[\]]*)\]\((?:[^()]|\([^()]*\))*\)/g;
/** Not an index, as in `argv[1]` or `grid[1][2]`. */
const MARKER =
  /\s?(?:(?<!\w(?:\[\w{1,20}\]){0,4})\[|【)\s*(?:\^[\w-]+|[a-z]{0,2}\d{1,3}(?:\s*[,;，、–-]\s*[a-z]{0,2}\d{1,3})*)\s*[\]】]/gi;
// An address ends at a space, a bracket or Chinese text, and leaves the sentence its punctuation.
const WEB_ADDRESS =
  /(?:[a-z][a-z+.-]{0,15}:\/\/|www\.|(?:mailto|xmpp|javascript):(?=\S)|data:\w+\/)(?:[^\s<>()`\u3000-\u9fff\uff00-\uffef]*[^\s<>()`\u3000-\u9fff\uff00-\uffef.,;:!?'"”’*])?/;
const EMAIL = /[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/;
/** Whatever a viewer might turn into a link. */
export const ADDRESS = new RegExp(`${WEB_ADDRESS.source}|${EMAIL.source}`, "gi");

export interface Span {
  text: string;
  code: boolean;
  bold: boolean;
}

/** A text's pieces, with code spans, backticks included, at the odd positions. */
export function splitCodeSpans(text: string): string[] {
  return text.split(CODE_SPAN);
}

export function outsideCode(text: string, change: (prose: string) => string): string {
  return splitCodeSpans(text)
    .map((piece, position) => (position % 2 ? piece : change(piece)))
    .join("");
}

/** The text with each code span blanked to the same length, so that a pattern finds nothing inside one. */
export function maskCode(text: string): string {
  return splitCodeSpans(text)
    .map((piece, position) => (position % 2 ? "Ø".repeat(piece.length) : piece))
    .join("");
}

/** A text's pieces, with what is bold, less its stars, at the odd positions. */
export function splitBold(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (const { index, 0: match } of maskCode(text).matchAll(BOLD)) {
    pieces.push(text.slice(start, index), text.slice(index + 2, index + match.length - 2));
    start = index + match.length;
  }
  return [...pieces, text.slice(start)];
}

/** The stretches of a text that are set alike, without their markup. */
export function spansOf(text: string): Span[] {
  return splitBold(text)
    .flatMap((stretch, outer) =>
      splitCodeSpans(stretch).map((piece, inner) => {
        const code = inner % 2 === 1;
        return { text: code ? piece.replace(/^(`+)( ?)(.+?)\2\1$/s, "$3") : piece, code, bold: outer % 2 === 1 };
      }),
    )
    .filter((span) => span.text);
}

export function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, "");
}

/** A source's or a user's own words on one line, with nothing that can be seen taken out. */
export function literalText(text: string): string {
  return oneLine(withoutInvisible(text));
}

/**
 * A model's words on one line, without the links, images and citation markers that only code may add. An address, or
 * a range such as `[0, 1]`, stays if `sourceText` has it. Code spans stay as they are.
 */
export function plainText(text: string, sourceText = ""): string {
  const withoutInventions = (prose: string): string =>
    prose
      .replace(IMAGE, "")
      .replace(LINK, "$1")
      .replace(MARKER, (marker) => (/\d\D+\d/.test(marker) && sourceText.includes(marker.trim()) ? marker : ""))
      .replace(ADDRESS, (address) => (sourceText.includes(address) || isVersion(address) ? address : ELISION));
  return oneLine(outsideCode(literalText(text), withoutInventions));
}

/** `react@19.1` only looks like an e-mail address. */
const isVersion = (address: string): boolean => /^[\w.+-]+@v?\d+\.[\dx]/.test(address);

/** At most `length` characters, cut between words where the language has spaces. */
export function shorten(text: string, length: number): string {
  const characters = [...text];
  if (characters.length <= length) return text;
  const start = characters.slice(0, length - 1).join("");
  return `${start.replace(/\s\S{0,20}$/, "")}${ELISION}`;
}
