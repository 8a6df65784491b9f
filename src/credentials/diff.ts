import { holdsMadeUpPasswords } from "./files.ts";
import { type Credential, findCredentials, looksRandom } from "./find.ts";

export interface AddedCredential extends Credential {
  file: string;
  line: number;
  /** False for a mere guess in a test, a seed or the documentation. */
  isLikelyReal: boolean;
}

/** Finding a line means a search of the hunk. */
const MOST_PER_HUNK = 1000;
const DOCUMENTATION = /(^|\/)(examples?|docs?)\//i;

/** A needless mask costs little, but a needless finding blocks a build, so a guess must look stronger here. */
const isWorthReporting = ({ certain, value }: Credential) => certain || (value.length >= 12 && looksRandom(value));

/** The credentials in the lines that a unified diff adds, each at its first line in a hunk. */
export function addedCredentials(diff: string): AddedCredential[] {
  return diff.split(/^diff --git /m).flatMap((patch) => {
    const file = /^\+\+\+ "?b\/([^\t\n"]+)/m.exec(patch)?.[1] ?? "";
    const isMadeUp = holdsMadeUpPasswords(file) || DOCUMENTATION.test(file);
    const [, ...hunks] = patch.split(/^@@ -[\d,]+ \+/m);
    return hunks.flatMap((hunk) => {
      const lines = hunk.split("\n").slice(1);
      // Unchanged lines stay as empty ones, to keep the numbering.
      const added = lines.filter((line) => !/^[-\\]/.test(line)).map((line) => (line[0] === "+" ? line.slice(1) : ""));
      const text = added.join("\n");
      let [line, counted] = [Number.parseInt(hunk, 10), 0];
      const inOrder = findCredentials(text)
        .filter(isWorthReporting)
        .slice(0, MOST_PER_HUNK)
        .map((credential) => ({ ...credential, index: text.indexOf(credential.value) }))
        .toSorted((a, b) => a.index - b.index);
      return inOrder.map(({ index, ...credential }) => {
        line += text.slice(counted, index).split("\n").length - 1;
        counted = index;
        return { ...credential, file, line, isLikelyReal: credential.certain || !isMadeUp };
      });
    });
  });
}
