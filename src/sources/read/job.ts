// What the code that runs in a reader's thread shares with the pool.
import { parentPort } from "node:worker_threads";
import type { Format } from "../types.ts";
import type { UnreadableReason } from "./errors.ts";
import type { Languages } from "./ocr/languages.ts";

export type Job = { bytes: Uint8Array; contentType?: string; languages?: Languages } & (
  | { task: Format | "docx-html" }
  | ({ task: "pdf-page" } & CitedPassage)
);

/** A passage on a page of a PDF, and the stretches of it that were quoted. */
export interface CitedPassage {
  page: number;
  text: string;
  quoted: [start: number, end: number][];
}

/** A reply with a message and no reason tells of a failure that is not the file's. */
export type ReaderReply = ({ value: unknown } | { reason?: UnreadableReason; message: string }) & {
  /** The process is not fit for another job. */
  isSpent?: boolean;
};

export interface Allowance {
  moreSeconds: number;
}

/** A thread does one job at a time, and a scan can lie deep in it, as an email's attachment does. */
export const current: Pick<Job, "languages"> = {};

/** A long document earns processor time page by page, so that the limit stops only a reading that makes no headway. */
export function allowMore(moreSeconds: number): void {
  parentPort?.postMessage({ moreSeconds } satisfies Allowance);
}
