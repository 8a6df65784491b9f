// Small pieces of text handling that every part needs. The web page loads this too, so it imports nothing of Node's.

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Whether it holds a letter or a digit, in any script. */
export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** A long list of names, written with spaces and line breaks between them. */
export const wordList = (text: string): string[] => text.trim().split(/\s+/);

export const wordSet = (text: string): Set<string> => new Set(wordList(text));

/** Such as "1 run" or "1,200 runs". */
export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Joins texts with a blank line between them, and leaves out the empty ones. */
export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

export function numbered(items: string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join("\n");
}

/** The first ten, and how many more there are. */
export function nameSome(names: string[]): string {
  const shown = names.slice(0, 10);
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}
