const MOST_FIX_ROUNDS = 3;

/** A change with more than this gets the four reviews, whichever path the orchestrator chose. */
const LIGHT_LIMITS = { files: 5, lines: 150, characters: 30_000 };

interface RaisedComment {
  reviewer: string;
  title: string;
}

/** Why blocking findings may not go back to the engineer again. `sentBack` holds those of each earlier round. */
export function reasonToStop(blocking: RaisedComment[], sentBack: RaisedComment[][]): string | undefined {
  if (sentBack.length >= MOST_FIX_ROUNDS) return `Reviews still block after ${MOST_FIX_ROUNDS} rounds of fixes.`;
  const timesSent = (finding: RaisedComment) =>
    sentBack.filter((round) => round.some((old) => isSame(old, finding))).length;
  const recurring = blocking.find((finding) => timesSent(finding) >= 2);
  return recurring && `"${recurring.title}" came back after two attempts to fix it.`;
}

/** `diff` holds the implementation alone, without tests. */
export function fitsLightPath(diff: string): boolean {
  const count = (pattern: RegExp) => diff.match(pattern)?.length ?? 0;
  const { files, lines, characters } = LIGHT_LIMITS;
  return count(/^diff --git /gm) <= files && count(/^[+-](?!\+\+ |-- )/gm) <= lines && diff.length <= characters;
}

function isSame(a: RaisedComment, b: RaisedComment): boolean {
  const words = ({ title }: RaisedComment) => title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return a.reviewer === b.reviewer && words(a) === words(b);
}
