import { execFile } from "node:child_process";
import { LRUCache } from "lru-cache";
import { UsageError } from "../../errors.ts";

export class GitFailure extends Error {
  constructor(
    message: string,
    readonly exitCode?: number,
  ) {
    super(message);
  }
}

const NO_USER_CODE = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];

/**
 * Runs git in the user's repository, outside the sandbox. Only for objects, refs and the user's own files: git on files
 * that an agent wrote can run their code. Every failure throws, so that none can be read as an empty answer.
 */
export function gitBytes(
  repo: string,
  args: string[],
  input: string | Uint8Array = "",
  variables: Record<string, string> = {},
): Promise<Buffer> {
  // Inside a hook, variables such as GIT_DIR and GIT_INDEX_FILE would send the command elsewhere.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|AUTHOR_|COMMITTER_)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    LC_ALL: "C",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    ...variables,
  };
  return new Promise((resolve, reject) => {
    const options = { env, encoding: "buffer" as const, maxBuffer: 256 * 2 ** 20 };
    const child = execFile("git", ["-C", repo, ...NO_USER_CODE, ...args], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (error.code === "ENOENT") return reject(new UsageError("Builds need git. Install it, then try again."));
      reject(new GitFailure(`git failed in ${repo}: ${String(stderr).trim() || error.message}`, Number(error.code)));
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

export const git = async (...args: Parameters<typeof gitBytes>): Promise<string> => String(await gitBytes(...args));

export const gitLine = async (...args: Parameters<typeof git>): Promise<string> => (await git(...args)).trimEnd();

const answers = new LRUCache<string, string, Parameters<typeof git>>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: (answer, key) => answer.length + key.length,
  ttl: 60_000,
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context }) => git(...context),
});

/** For a question that names its objects by hash. Its answer cannot change, and a build asks the same one many times. */
export function gitAboutObjects(repo: string, args: string[]): Promise<string> {
  return answers.forceFetch(JSON.stringify([repo, args]), { context: [repo, args] });
}

/** For the commands whose exit code 1 means "there is none". */
export function gitLookUp(repo: string, args: string[]): Promise<string | null> {
  return gitLine(repo, args).catch((error: unknown) => {
    if (error instanceof GitFailure && error.exitCode === 1) return null;
    throw error;
  });
}

export const splitOnNul = (text: string): string[] => text.split("\0").filter(Boolean);
