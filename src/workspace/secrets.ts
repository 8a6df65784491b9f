import ignore from "ignore";

/** The user's own variables. These files stay out of worktrees and out of agents' sight, even when committed. */
export const ENV_FILES = [".env", ".env.*", ".envrc"];
export const SAMPLE_ENV_FILES = [".env*.example", ".env*.sample", ".env*.template", ".env*.dist", ".env.test"];
/** As lines of a .gitignore. */
export const ENV_PATTERNS = [...ENV_FILES, ...SAMPLE_ENV_FILES.map((name) => `!${name}`)];

const envFiles = ignore({ allowRelativePaths: true }).add(ENV_PATTERNS);

/** The matcher is slow and remembers every path, so it sees only those that could match. */
export const isEnvFile = (path: string): boolean => /(^|\/)\.env/i.test(path) && envFiles.ignores(path);
