import { existsSync } from "node:fs";
import { join } from "node:path";
import { openObjects, repositoryRefusal } from "./repository.ts";
import { gitAboutObjects, splitOnNul } from "./run.ts";

export interface Submodule {
  path: string;
  commit: string;
  /** Where the user's checkout keeps its objects. Empty when it lacks the commit, since nothing is ever cloned. */
  objectFolders: string[];
}

/** The submodules that a revision names, and theirs. */
export async function findSubmodules(repo: string, revision: string): Promise<Submodule[]> {
  const found: Submodule[] = [];
  for (const entry of splitOnNul(await gitAboutObjects(repo, ["ls-tree", "-r", "-z", revision]))) {
    const [, commit, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
    if (!commit || !path) continue;
    const folder = join(repo, path);
    const isThere = existsSync(join(folder, ".git")) && !(await repositoryRefusal(folder, commit));
    found.push({ path, commit, objectFolders: isThere ? (await openObjects(folder)).folders : [] });
    const inner = isThere ? await findSubmodules(folder, commit) : [];
    found.push(...inner.map((submodule) => ({ ...submodule, path: join(path, submodule.path) })));
  }
  return found;
}
