/** A credential in a text. `value` must never be shown or stored: use `mask`. */
export interface Credential {
  kind: string;
  value: string;
  /** It has an issuer's own format. Otherwise it only looks random and has a telling name. */
  certain: boolean;
}

export interface AddedCredential extends Credential {
  file: string;
  line: number;
  /** False for a mere guess in a test, a seed or the documentation. */
  isLikelyReal: boolean;
}

// Every repeat is bounded, so that a long line costs no more than its length.
const FORMATS: Record<string, RegExp> = {
  "private key":
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\n|\+){1,40}([A-Za-z0-9/][A-Za-z0-9+/=\s\\]{40,8000})/g,
  "AWS access key": /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/g,
  "GitHub token": /\b(gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{50,255})/g,
  "GitLab token": /\b(glpat-[\w-]{20,100})/g,
  "Slack token": /\b(xox[abprs]-[A-Za-z0-9-]{20,200})/g,
  "Slack webhook": /hooks\.slack\.com\/services\/(T\w{6,20}\/B\w{6,20}\/\w{20,40})/g,
  "Stripe key": /\b([sr]k_live_[A-Za-z0-9]{16,200})/g,
  "Google API key": /\b(AIza[\w-]{35})/g,
  "model provider key": /\b(sk-(?:(?:ant|proj|svcacct)-[\w-]{32,250}|[A-Za-z0-9]{40,100}))/g,
  "npm token": /\b(npm_[A-Za-z0-9]{36})\b/g,
  "SendGrid key": /\b(SG\.[\w-]{22}\.[\w-]{43})/g,
};
const GUESSES: Record<string, RegExp> = {
  "password in a URL": /:\/\/[^\s:/@]{1,64}:([^\s:/@$<{]{12,128})@/g,
  "hard-coded secret":
    /(?:secret|token|passw(?:or)?d|(?:api|access|private|signing|encryption)[_-]?key)\w{0,30}["']?\s{0,4}(?:[:=]|=>|:=)(?:[^\n"'`]{0,80}(?:\|\||\?\?))?\s{0,4}["'`]([\w+/=.!@#%^&*-]{16,200})["'`]/gi,
};
const PLACEHOLDER = /example|sample|placeholder|change.?me|dummy|your[_-]|x{6}|0{8}/i;
const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|fixtures?|testdata|examples?|docs?)\/|[._](test|spec)\.|(^|\/)seeds?\b/i;
const SHOWN_CHARACTERS = 4;
const LEAST_BITS_PER_CHARACTER = 3.2;

export function findCredentials(text: string): (Credential & { index: number })[] {
  const matching = (patterns: Record<string, RegExp>, certain: boolean) =>
    Object.entries(patterns).flatMap(([kind, pattern]) =>
      [...text.matchAll(pattern)].map(({ 1: value = "", index }) => ({ kind, value: value.trim(), certain, index })),
    );
  const known = matching(FORMATS, true);
  const values = new Set(known.map(({ value }) => value));
  const guessed = matching(GUESSES, false).filter(({ value }) => !values.has(value) && looksRandom(value));
  return [...known, ...guessed].filter(({ value }) => !PLACEHOLDER.test(value.slice(0, 100)));
}

/** The credentials in the lines that a unified diff adds. */
export function addedCredentials(diff: string): AddedCredential[] {
  return diff.split(/^diff --git /m).flatMap((patch) => {
    const file = /^\+\+\+ "?b\/([^\t\n"]+)/m.exec(patch)?.[1] ?? "";
    const [, ...hunks] = patch.split(/^@@ -[\d,]+ \+/m);
    return hunks.flatMap((hunk) => {
      const lines = hunk.split("\n").slice(1);
      // Unchanged lines stay as empty ones, to keep the numbering.
      const added = lines.filter((line) => !/^[-\\]/.test(line)).map((line) => (line[0] === "+" ? line.slice(1) : ""));
      const text = added.join("\n");
      let [line, counted] = [Number.parseInt(hunk, 10), 0];
      const inOrder = findCredentials(text).toSorted((a, b) => a.index - b.index);
      return inOrder.map(({ index, ...credential }) => {
        line += text.slice(counted, index).split("\n").length - 1;
        counted = index;
        return { ...credential, file, line, isLikelyReal: credential.certain || !TEST_FILE.test(file) };
      });
    });
  });
}

export const mask = (value: string): string => `${value.slice(0, SHOWN_CHARACTERS)}[masked]`;

/** Masks the credentials that the text itself gives away, and those that are `known` from elsewhere. */
export function maskCredentials(text: string, known: Credential[] = []): string {
  const values = new Set([...known, ...findCredentials(text)].map(({ value }) => value));
  if (values.size === 0) return text;
  // One pass, however many values there are. Where one begins with another, the longer is masked.
  const starts = new Set([...values].map((value) => value.slice(0, SHOWN_CHARACTERS)));
  const lengths = [...new Set([...values].map(({ length }) => length))].sort((a, b) => b - a);
  let [safe, copied] = ["", 0];
  for (let at = 0; at < text.length; at++) {
    if (at < copied || !starts.has(text.slice(at, at + SHOWN_CHARACTERS))) continue;
    const length = lengths.find((each) => values.has(text.slice(at, at + each)));
    if (!length) continue;
    safe += text.slice(copied, at) + mask(text.slice(at));
    copied = at + length;
  }
  return safe + text.slice(copied);
}

function looksRandom(value: string): boolean {
  const counts = new Map<string, number>();
  for (const character of value) counts.set(character, (counts.get(character) ?? 0) + 1);
  const shares = [...counts.values()].map((count) => count / value.length);
  const bits = -shares.reduce((sum, share) => sum + share * Math.log2(share), 0);
  // Names and phrases such as `access_token_v2` have digits in one place at most.
  return bits >= LEAST_BITS_PER_CHARACTER && (value.match(/\d+/g)?.length ?? 0) >= 2 && /[a-z]/i.test(value);
}
