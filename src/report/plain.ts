/** Stands where an address was taken out. */
const ELISION = "…";

const INVISIBLE = /(?![\s\u200c\u200d])[\p{Cc}\p{Cf}]|\ufeff/gu;
const CODE_SPAN = /(?<!`)(`[^`]+`)(?!`)/;
const ACTIVE_ELEMENT = /<(script|style|iframe)\b.*?(?:<\/\1\s*>|$)/gi;
const TAG = /<\/?[a-z][\w:-]*(?:[\s/][^<>]*)?>|<!--.*?(?:-->|$)/gi;
const IMAGE = /!\[[^[\]]*\]\((?:[^()]|\([^()]*\))*\)/g;
const LINK = /\[([^[\]]*)\]\((?:[^()]|\([^()]*\))*\)/g;
const MARKER = /\s?[[【]\s*(?:\^[\w-]+|[a-z]{0,2}\d{1,3}(?:\s*[,;，、–-]\s*[a-z]{0,2}\d{1,3})*)\s*[\]】]/gi;
// An address ends at a space, a bracket or Chinese text, and leaves the sentence its punctuation.
const ADDRESS =
  /(?:[a-z][a-z+.-]{0,15}:\/\/|www\.|(?:mailto|xmpp|javascript):(?=\S)|data:\w+\/)(?:[^\s<>()`\u3000-\u9fff\uff00-\uffef]*[^\s<>()`\u3000-\u9fff\uff00-\uffef.,;:!?'"”’])?/gi;
const EMAIL = /[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}\.[a-z]{2,24}/gi;

/** A text's pieces, with code spans, backticks included, at the odd positions. */
export function splitCodeSpans(text: string): string[] {
  return text.split(CODE_SPAN);
}

export function withoutMarkers(text: string): string {
  return text.replace(MARKER, "");
}

/**
 * Words from a model or a page on one line, without their links, addresses, images, HTML and citation markers.
 * Escaping, when the text is shown, makes whatever is left inert.
 */
export function plainText(text: string): string {
  const line = text.replace(INVISIBLE, "").replace(/\s+/g, " ");
  return splitCodeSpans(line)
    .map((piece, position) => (position % 2 ? piece : withoutMarkup(piece)))
    .join("")
    .replace(ADDRESS, ELISION)
    .replace(EMAIL, ELISION)
    .replace(/ {2,}/g, " ")
    .trim();
}

function withoutMarkup(text: string): string {
  return withoutMarkers(text.replace(ACTIVE_ELEMENT, "").replace(TAG, "").replace(IMAGE, "").replace(LINK, "$1"));
}

/** At most `length` characters, cut between words where the language has spaces. */
export function shorten(text: string, length: number): string {
  const characters = [...text];
  if (characters.length <= length) return text;
  const start = characters.slice(0, length - 1).join("");
  return `${start.replace(/\s\S{0,20}$/, "")}${ELISION}`;
}
