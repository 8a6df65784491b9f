// Scores `conductor verify` on labelled claims. Build first.
//   npx tsx bench/verify.ts CLAIMS.jsonl.gz [--model NAME] [--sample 100] [--seed 1] [--mistakes]
// Each line of the file is {claim, source, label}. Each source becomes a file, and all the claims one report.
import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { packagePath } from "../src/package.ts";
import { escapeText } from "../src/report/markdown.ts";

interface Item {
  id: string;
  claim: string;
  source: string;
  label: string;
}

interface Checked {
  sources: string[];
  verdict: string;
  reason?: string;
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string", default: "none" },
    sample: { type: "string" },
    seed: { type: "string", default: "1" },
    mistakes: { type: "boolean" },
  },
});

function readItems(path: string): Item[] {
  const lines = gunzipSync(readFileSync(path)).toString().trim().split("\n");
  const lot = ({ id }: Item): string => hash("sha256", `${flags.seed} ${id}`);
  const shuffled = lines.map((line): Item => JSON.parse(line)).sort((a, b) => lot(a).localeCompare(lot(b)));
  return shuffled.slice(0, Number(flags.sample ?? lines.length));
}

/** The file names hold no digits, which would count as figures that the source gives. */
const fileOf = (index: number): string => `${String(index).replace(/\d/g, (d) => "abcdefghij".charAt(Number(d)))}.txt`;

function verify(items: Item[]): { claims: Checked[]; usage: object } {
  const folder = mkdtempSync(join(tmpdir(), "conductor-bench-"));
  for (const [index, { source }] of items.entries()) writeFileSync(join(folder, fileOf(index)), source);
  const paragraphs = items.map(({ claim }, index) => `${escapeText(claim)} [source](${fileOf(index)})`);
  writeFileSync(join(folder, "report.md"), paragraphs.join("\n\n"));
  const args = ["verify", join(folder, "report.md"), "--json", "--model", flags.model, "--max-time", "1h"];
  const { stdout, stderr } = spawnSync(process.execPath, [packagePath("bin/conductor.js"), ...args], {
    env: { ...process.env, CONDUCTOR_HOME: join(folder, ".home") },
    encoding: "utf8",
    maxBuffer: 1e9,
  });
  rmSync(folder, { recursive: true });
  if (!stdout || JSON.parse(stdout).status !== "complete") throw new Error(stderr);
  return JSON.parse(stdout);
}

const items = readItems(positionals[0] ?? "");
const started = performance.now();
const { claims, usage } = verify(items);
const rows = items.map((item, index) => {
  const found = claims.find(({ sources }) => sources.includes(fileOf(index)));
  return { ...item, verdict: found?.verdict ?? "unchecked", reason: found?.reason };
});
type Row = (typeof rows)[number];

const share = (some: Row[], test: (row: Row) => boolean): number => (100 * some.filter(test).length) / some.length;
const isRight = ({ verdict, label }: Row): boolean => verdict === label;
const precision = (some: Row[]): string => `${share(some, isRight).toFixed(1)}% of ${some.length}`;
const decided = rows.filter(({ verdict }) => verdict !== "unchecked");
// An unchecked claim is never shown as supported, so it counts as a "no".
const recalls = ["supported", "unsupported"].map((label) =>
  share(
    rows.filter((row) => row.label === label),
    ({ verdict }) => (verdict === "supported") === (label === "supported"),
  ),
);

if (flags.mistakes) {
  for (const row of decided.filter((one) => !isRight(one)))
    console.log(`${row.verdict}: ${row.claim}\n  ${row.reason}`);
}
console.log({
  claims: rows.length,
  decided: `${((100 * decided.length) / rows.length).toFixed(1)}%`,
  right: precision(decided),
  supportedPrecision: precision(rows.filter(({ verdict }) => verdict === "supported")),
  unsupportedPrecision: precision(rows.filter(({ verdict }) => verdict === "unsupported")),
  recalls: recalls.map((recall) => recall.toFixed(1)),
  balancedAccuracy: (recalls.reduce((sum, recall) => sum + recall) / 2).toFixed(1),
  seconds: ((performance.now() - started) / 1000).toFixed(1),
  usage,
});
