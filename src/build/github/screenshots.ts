import type { Run } from "../../engine/types.ts";
import { git, gitLine } from "../../workspace/git/run.ts";
import type { CheckSummary } from "../documents.ts";

const MOST_SCREENSHOTS = 6;

interface Picture {
  label: string;
  /** Relative to a pull request's page, so it holds on any host. */
  link: string;
}

/**
 * GitHub's API takes no images, so they go in a commit of their own, under a ref that is no branch: it is never merged,
 * and a clone does not fetch it. The same screenshots make the same commit, so this is safe to repeat.
 */
export async function pushScreenshots(
  run: Pick<Run, "attachment">,
  repo: string,
  verdicts: CheckSummary[],
): Promise<Picture[]> {
  const files: { label: string; file: string; blob: string }[] = [];
  for (const { label, name } of verdicts.flatMap((it) => it.pictures ?? []).slice(0, MOST_SCREENSHOTS)) {
    const png = await run.attachment(name);
    if (!png) continue;
    const blob = await gitLine(repo, ["hash-object", "-w", "--stdin"], png.content);
    files.push({ label, file: `${files.length + 1}.png`, blob });
  }
  if (files.length === 0) return [];

  const tree = await gitLine(
    repo,
    ["mktree"],
    files.map(({ blob, file }) => `100644 blob ${blob}\t${file}\n`).join(""),
  );
  const author = "Conductor <conductor@example.invalid> 0 +0000";
  const object = `tree ${tree}\nauthor ${author}\ncommitter ${author}\n\nScreenshots\n`;
  const commit = await gitLine(repo, ["hash-object", "-w", "-t", "commit", "--stdin"], object);
  await git(repo, ["push", "--quiet", "--no-follow-tags", "origin", `${commit}:refs/conductor/screenshots/${commit}`]);
  return files.map(({ label, file }) => ({ label, link: `../blob/${commit}/${file}?raw=true` }));
}
