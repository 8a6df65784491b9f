import { execFileSync } from "node:child_process";
import { devNull } from "node:os";

/** Makes a repository of a copied example, with all its files in one commit, and returns that commit. */
export function startRepository(folder: string, message: string): string {
  // The user's hooks, signing and GIT_DIR have no place in this repository.
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Conductor", "-c", "user.email=conductor@example.invalid"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: folder, env, encoding: "utf8" });
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "--message", message);
  return git("rev-parse", "HEAD").trim();
}
