import { findIssuedTokens } from "./issuers.ts";

/** A credential in a text. `value` must never be shown or stored. */
export interface Credential {
  kind: string;
  value: string;
  /** It has an issuer's own format. Otherwise it is a guess, from its name or place and how it looks. */
  certain: boolean;
}

export const PRIVATE_KEY = "private key";

// Every repeat is bounded, so that a long line costs no more than its length.
/** Formats that secretlint lacks, or knows in one form only. A key may be encrypted, cut short or quoted in code. */
const FORMATS: Record<string, RegExp> = {
  [PRIVATE_KEY]:
    /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:(?:(?!-----).){0,120}?[A-Za-z0-9+/=]{40,13000}){1,400}(?:.{0,100}?-----END)?)/gs,
  "AWS access key": /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/g,
  "Google API key": /\b(AIza[\w-]{35})/g,
  "model provider key": /\b(sk-(?:(?:ant|proj|svcacct|or)-[\w-]{32,250}|[A-Za-z0-9]{32,100}))/g,
};

const ASSIGNED = /[\\"'`*\]]{0,3}(?:[ \t]{0,40}(?:=>|:=|[:=|])| is)\*{0,2}(?:[^\n"'`]{0,80}(?:\|\||\?\?))?[ \t]{0,40}/;
/** In quotes, or a bare word. A bare word with a bracket or a dot inside is code. */
const VALUE = /(?:\\?["'`]([^\s"'`\\]{8,200})\\?["'`]|([\w+/=!@#%^*~$-]{8,200})(?=[\s,;&<"'`]|\.(?!\w)|$))/;
const named = (name: RegExp) => new RegExp(`(?:${name.source})${ASSIGNED.source}${VALUE.source}`, "gi");

const GUESSES: { kind: string; pattern: RegExp; fits(value: string): boolean }[] = [
  { kind: "password in a URL", pattern: /:\/\/[^\s:/@]{0,64}:([^\s:/@]{8,128})@/g, fits: looksLikePassword },
  { kind: "password", pattern: named(/pass(?:word|wd|phrase)|[_.]pass|pwd/), fits: looksLikePassword },
  { kind: "password", pattern: /\blogin \S{1,100}\s{1,20}password (\S{8,200})/g, fits: looksLikePassword },
  {
    kind: "hard-coded secret",
    pattern: named(/(?:secret|token|password|(?:api|access|account|private|signing|encryption)[ _-]?key)\w{0,30}/),
    fits: (value) => value.length >= 16 && /^[\w+/=.!@#%^&*~-]+$/.test(value) && looksRandom(value),
  },
  { kind: "bearer token", pattern: /\b(?:Bearer|Authorization: Basic) ([\w+/=.~-]{20,4000})/g, fits: looksRandom },
  {
    kind: "JSON web token",
    pattern: /(?<![\w-])(eyJ[\w-]{10,999}\.eyJ[\w-]{10,4000}\.[\w-]{20,999})/g,
    fits: looksRandom,
  },
];

export const PASSWORD_COLUMN = /^"?(?:(?:login[ _])?password|passwort|secret access key)"?$/i;
const PASSWORD_HEADING = /(?:password|passwort|secret access key)"? ?(?:[,;|\t]|\r?$)/i;

const PLACEHOLDER = /example|sample|placeholder|change.?me|dummy|your[_-]|x{6}|0{8}|\[masked|^[$%<{]\D|\$\{|\{\{/i;
const LEAST_BITS_PER_CHARACTER = 3.2;

/** Each credential once, however often the text holds it. */
export function findCredentials(text: string): Credential[] {
  const found = new Map<string, Credential>();
  function add(kind: string, value: string, certain: boolean): void {
    if (!found.has(value) && !PLACEHOLDER.test(value.slice(0, 100))) found.set(value, { kind, value, certain });
  }
  const valuesOf = (pattern: RegExp) => Array.from(text.matchAll(pattern), (match) => match[1] ?? match[2] ?? "");

  for (const { kind, value } of findIssuedTokens(text)) if (/[A-Z\d]/.test(value)) add(kind, value, true);
  for (const [kind, pattern] of Object.entries(FORMATS)) for (const value of valuesOf(pattern)) add(kind, value, true);
  for (const { kind, pattern, fits } of GUESSES)
    for (const value of valuesOf(pattern)) if (fits(value)) add(kind, value, false);
  for (const value of passwordCells(text)) if (looksLikePassword(value)) add("password", value, false);
  return [...found.values()];
}

/** The cells under a "Password" heading, in CSV or in a table of `| a | b |` rows. */
function* passwordCells(text: string): Generator<string> {
  if (!/password|passwort|secret access key/i.test(text)) return;
  let table: { separator: string; column: number } | undefined;
  for (const line of text.split("\n")) {
    if (table && line.includes(table.separator)) {
      yield line
        .split(table.separator)
        [table.column]?.trim()
        .replace(/^["`]|["`]$/g, "") ?? "";
      continue;
    }
    const separator = PASSWORD_HEADING.test(line) && /[,;|\t]/.exec(line)?.[0];
    const column = separator ? line.split(separator).findIndex((cell) => PASSWORD_COLUMN.test(cell.trim())) : -1;
    // In code, `password,` is an item of a list, which is indented or has spaces after its commas.
    table =
      separator && column >= 0 && (separator === "|" || !/^\s|[,;] /.test(line)) ? { separator, column } : undefined;
  }
}

const digitGroups = (value: string): number => value.match(/\d+/g)?.length ?? 0;

/** Words with a number, such as `correct-horse-9` or `Password123`, are what manuals and demos make up. */
function looksLikePassword(value: string): boolean {
  if (!/^\S{8,200}$/.test(value) || !/[a-z]/i.test(value) || /^(my|test|new|old)?(password|secret)\d*!?$/i.test(value))
    return false;
  return digitGroups(value) >= 2 || (digitGroups(value) === 1 && /[a-z]/.test(value) && /[A-Z]/.test(value));
}

export function looksRandom(value: string): boolean {
  const counts = new Map<string, number>();
  for (const character of value) counts.set(character, (counts.get(character) ?? 0) + 1);
  const shares = [...counts.values()].map((count) => count / value.length);
  const bits = -shares.reduce((sum, share) => sum + share * Math.log2(share), 0);
  // Names and phrases such as `access_token_v2` have digits in one place at most.
  return bits >= LEAST_BITS_PER_CHARACTER && digitGroups(value) >= 2 && /[a-z]/i.test(value);
}
