import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe } from "vitest";
import which from "which";

// Debian keeps Postgres's server programs off the PATH.
const debianPostgres = "/usr/lib/postgresql";
const extraFolders = existsSync(debianPostgres)
  ? readdirSync(debianPostgres).map((version) => join(debianPostgres, version, "bin"))
  : [];

export function findProgram(name: string) {
  return which.sync(name, { nothrow: true, path: [process.env.PATH, ...extraFolders, "/usr/sbin"].join(delimiter) });
}

export function requireProgram(name: string): string {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not installed.`);
  return path;
}

/** A `describe` that skips, naming what is missing, unless every program is installed. CI allows no skip. */
export function describeWith(programs: string[], title: string, body: () => void) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0) return describe(title, body);
  console.warn(`Skipped "${title}": needs ${missing.join(", ")}`);
  return describe.skip(`${title} (needs ${missing.join(", ")})`, body);
}
