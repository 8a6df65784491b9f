import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { messageOf, UsageError } from "./errors.ts";

type Variables = Record<string, string | undefined>;

/** The environment laid over the saved file. Each part of Conductor reads the names that it owns. */
export type Settings = Readonly<Variables & { CONDUCTOR_HOME: string }>;

const settingsFile = (home: string): string => join(home, "settings.json");

export function loadSettings(environment: Variables = process.env): Settings {
  const home = resolve(environment.CONDUCTOR_HOME || envPaths("conductor", { suffix: "" }).data);
  const filled = Object.entries(environment).filter(([, value]) => value);
  return { ...readSavedSettings(home), ...Object.fromEntries(filled), CONDUCTOR_HOME: home };
}

export function readSavedSettings(home: string): Variables {
  const file = settingsFile(home);
  if (!existsSync(file)) return {};
  try {
    return asVariables(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    // The parser's own message quotes the file, which holds keys.
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error);
    throw new UsageError(`Cannot read ${file}: ${cause}. Mend or delete it.`);
  }
}

/** A person may edit the file. Its values become text, and an empty one counts as unset, as in the environment. */
function asVariables(saved: unknown): Variables {
  if (typeof saved !== "object" || saved === null || Array.isArray(saved)) throw new Error("it is not a JSON object");
  const filled = Object.entries(saved).filter(([, value]) => value !== null && value !== "");
  const nested = filled.find(([, value]) => typeof value === "object");
  if (nested) throw new Error(`${nested[0]} must be text, with commas between the items of a list`);
  return Object.fromEntries(filled.map(([name, value]) => [name, String(value)]));
}

/** Saves values where only the user can read them, and returns the file's path. `undefined` removes a value. */
export function saveSettings({ CONDUCTOR_HOME: home }: Settings, changes: Variables): string {
  const file = settingsFile(home);
  const draft = `${file}.${process.pid}`;
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify({ ...readSavedSettings(home), ...changes }, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, file);
  return file;
}

/** Whether runs go through Postgres and Redis. Half of that would split a team's runs without a word. */
export function isClustered({ CONDUCTOR_DATABASE_URL: database, CONDUCTOR_REDIS_URL: redis }: Settings): boolean {
  if (Boolean(database) === Boolean(redis)) return Boolean(database);
  const [given, missing] = database ? ["DATABASE", "REDIS"] : ["REDIS", "DATABASE"];
  throw new UsageError(
    `CONDUCTOR_${given}_URL is set, but CONDUCTOR_${missing}_URL is not. A cluster needs both, and one machine neither.`,
  );
}

/** A comma-separated setting as a list. */
export function listSetting(value: string | undefined): string[] {
  return (value ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Blanks every configured key in a text that is about to be stored, logged or shown. */
export function redactKeys(text: string, settings: Settings): string {
  return Object.entries(settings).reduce(
    (safe, [name, value = ""]) =>
      /(KEY|TOKEN|SECRET|PASSWORD)$/.test(name) && value.length >= 8 ? safe.replaceAll(value, "[redacted]") : safe,
    text,
  );
}
