import { chmod, mkdir, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isProcessGone, processSpace } from "../engine/processes.ts";
import { hashOf } from "../engine/store/hash.ts";

const PREFIX = `conductor-${hashOf(processSpace()).slice(0, 6)}-`;

/** A socket's path may hold 104 bytes, and macOS's own temporary folder takes half of them. */
export const SHORT_TMP = process.platform === "darwin" ? "/tmp" : tmpdir();

/** A new private folder, named for this process so that `sweepScratch` can tell when it is abandoned. */
export async function makeScratch(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  return realpath(await mkdtemp(join(parent, `${PREFIX}${process.pid}-`)));
}

/** Removes what killed processes left in `parent`. A folder goes only on proof that its owner is gone. */
export async function sweepScratch(parent: string): Promise<void> {
  const names = await readdir(parent).catch(() => []);
  const abandoned = names.filter((name) => name.startsWith(PREFIX) && isProcessGone(Number(name.split("-")[2])));
  await Promise.allSettled(abandoned.map((name) => removeFolder(join(parent, name))));
}

export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Some tools, Go among them, leave folders that their owner cannot write.
  await remove().catch(() => makeWritable(folder).then(remove));
}

async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}
