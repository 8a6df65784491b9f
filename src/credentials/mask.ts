// The one credential masker, for repositories, documents, and all that goes to a model or to GitHub.
import { createHash } from "node:crypto";
import { type Credential, findCredentials, PRIVATE_KEY } from "./find.ts";

export const LABELLED_MASK = /\[masked:[0-9a-f]{8}\]/g;

const SHORTEST_SECRET = 8;
const WORD = new RegExp(`\\S{${SHORTEST_SECRET},}`, "g");
/** A private key is masked line by line, so that line numbers hold and any part of it can be shown. */
const KEY_LINE = /[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{8,}(?=\s*-----END)/g;

/** Puts `[masked]` in place of each credential: by default, of those that the text itself gives away. */
export function maskCredentials(text: string, credentials = findCredentials(text)): string {
  return replacerFor(credentials, () => "[masked]")(text);
}

/** For agents. The label is a hash of the value, which lets an edit put the value back. */
export function maskWithLabels(text: string, credentials = findCredentials(text)): string {
  return replacerFor(credentials, labelledMask)(text);
}

/** The real value behind each labelled mask that this text would get. */
export function valuesByMask(text: string): Map<string, string> {
  return new Map(secretsOf(findCredentials(text)).map((secret) => [labelledMask(secret), secret]));
}

/** Masks every string in a piece of JSON. They are searched as one text, since a key can span several. */
export function maskStrings<T>(json: T): T {
  const strings: string[] = [];
  collectStrings(json, strings);
  const credentials = findCredentials(strings.join("\n"));
  if (credentials.length === 0) return json;
  const mask = replacerFor(credentials, () => "[masked]");
  return JSON.parse(JSON.stringify(json), (_, value) => (typeof value === "string" ? mask(value) : value));
}

function collectStrings(json: unknown, strings: string[]): void {
  if (typeof json === "string") strings.push(json);
  else if (json && typeof json === "object") for (const part of Object.values(json)) collectStrings(part, strings);
}

function labelledMask(secret: string): string {
  return `[masked:${createHash("sha256").update(secret).digest("hex").slice(0, 8)}]`;
}

export function secretsOf(credentials: Credential[]): string[] {
  return credentials.flatMap(({ kind, value }) => (kind === PRIVATE_KEY ? (value.match(KEY_LINE) ?? []) : [value]));
}

/** One pass over a text, however many secrets there are. Where one begins with another, the longer is masked. */
function replacerFor(credentials: Credential[], maskOf: (secret: string) => string): (text: string) => string {
  const secrets = new Set(secretsOf(credentials));
  if (secrets.size === 0) return (text) => text;
  const starts = new Set([...secrets].map((secret) => secret.slice(0, SHORTEST_SECRET)));
  const lengths = [...new Set([...secrets].map(({ length }) => length))].sort((a, b) => b - a);

  function maskWord(word: string): string {
    let [safe, copied] = ["", 0];
    for (let at = 0; at + SHORTEST_SECRET <= word.length; at++) {
      if (at < copied || !starts.has(word.slice(at, at + SHORTEST_SECRET))) continue;
      const length = lengths.find((each) => secrets.has(word.slice(at, at + each)));
      if (!length) continue;
      safe += word.slice(copied, at) + maskOf(word.slice(at, at + length));
      copied = at + length;
    }
    return safe + word.slice(copied);
  }
  return (text) => text.replace(WORD, maskWord);
}
