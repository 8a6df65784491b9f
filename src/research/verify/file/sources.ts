// Opens what a report cites. The report is not trusted, so it cannot name just any file on this machine.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, normalize, relative, resolve, sep } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { fileURLToPath } from "node:url";
import type { Run } from "../../../engine/types.ts";
import { messageOf } from "../../../errors.ts";
import { remembered } from "../../../remembered.ts";
import { isVisibleIn } from "../../../sources/local/paths.ts";
import { listDocuments } from "../../../sources/local/walk.ts";
import { readFileDocument } from "../../../sources/read/file.ts";
import { isDocumentName, type ReadOptions } from "../../../sources/read/format.ts";
import type { Languages } from "../../../sources/read/ocr/languages.ts";
import type { Document } from "../../../sources/types.ts";
import type { Web } from "../../../sources/web/types.ts";
import type { VerifyInput } from "./input.ts";

export type OpenedSource = { ok: true; document: Document } | { ok: false; reason: string };

const NOT_OPENED = "not opened: it is hidden, or outside the report's folder and --docs";

export async function openCited(
  run: Run,
  source: string,
  input: VerifyInput,
  web: Web,
  languages: Languages,
): Promise<OpenedSource> {
  if (/^\[[^\]]*\]$/.test(source)) return { ok: false, reason: "the report has no such reference" };
  const [, registry = "", id] = /^(doi|arxiv): ?(.*)/i.exec(source) ?? [];
  if (id) return web.open(run, `${/doi/i.test(registry) ? "https://doi.org" : "https://arxiv.org/abs"}/${id}`);
  if (/^(?:\/\/|www\.)/.test(source)) return web.open(run, `https://${source.replace(/^\/\//, "")}`);
  if (/^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(source)) return web.open(run, source);
  return run.step(`file:${source}`, () => openFile(source, input, { signal: run.signal, languages }), {
    kind: "fetch",
    prompt: source,
  });
}

async function openFile(source: string, input: VerifyInput, options: ReadOptions): Promise<OpenedSource> {
  const { report, roots } = input;
  try {
    const names = namesOf(source);
    const paths = roots.flatMap((root) => names.map((name) => (basename(root) === name ? root : resolve(root, name))));
    const existing = paths.filter((path) => existsSync(path));
    if (existing.length === 0) {
      const isNamed = (path: string): boolean => names.some((name) => path.endsWith(sep + normalize(name)));
      existing.push(...(await documentsUnder(input)).filter(isNamed));
      if (existing.length > 1) return { ok: false, reason: "several files under --docs have that name" };
    }
    if (existing.length === 0) {
      // A report is often saved beside the folder that its paths start from.
      const folders = readdirSync(dirname(report)).map((name) => resolve(dirname(report), name));
      const beside = new Set(folders.flatMap((folder) => names.map((name) => resolve(folder, name))));
      existing.push(...[...beside].filter((path) => isAllowed(path, roots) && existsSync(path)));
      if (existing.length > 1) return { ok: false, reason: "several folders beside the report have that file" };
    }
    const allowed = existing.map((path) => realpathSync.native(path)).find((path) => isAllowed(path, roots));
    if (allowed === report) return { ok: false, reason: "it is the report itself" };
    if (allowed) {
      const document = await readFileDocument(allowed, options);
      const root = roots.findLast((one) => isVisibleIn(one, allowed)) ?? allowed;
      const path = relative(root, allowed).replaceAll(sep, "/") || basename(allowed);
      return { ok: true, document: { ...document, source: { ...document.source, path } } };
    }
    // A path that is out of bounds gets the same answer whether or not it exists.
    if (existing.length > 0 || !paths.some((path) => isAllowed(path, roots))) return { ok: false, reason: NOT_OPENED };
    const isPath = !/\s/.test(source) || names.some(isDocumentName);
    return { ok: false, reason: isPath ? "dead link (no such file)" : "the reference names no page or file" };
  } catch (error) {
    options.signal?.throwIfAborted();
    return { ok: false, reason: messageOf(error) };
  }
}

/** The files under `--docs`, listed once a run. A reference often gives only the end of a file's path. */
const documentsUnder = remembered(async ({ roots }: VerifyInput) => [
  ...(await listDocuments(roots.slice(1))).stamps.keys(),
]);

/** A link may be percent-encoded and end in `#page=2`, or be a name that really has those characters. */
function namesOf(source: string): string[] {
  if (/^file:/i.test(source)) return [fileURLToPath(source)];
  return [decodePercents(source.replace(/[?#].*/s, "").replaceAll("\\", "/")), source];
}

function isAllowed(path: string, roots: string[]): boolean {
  return roots.some((root) => isVisibleIn(root, path));
}
