// Keeps files that are stores of passwords or keys out of every index and report.
import { isCredentialStore, isPasswordTable, LEFT_OUT, OPENING_LENGTH } from "../../credentials/files.ts";
import type { Block } from "../types.ts";
import { UnreadableError } from "./errors.ts";

const SPREADSHEET = /\.(csv|tsv|xls[xm]?|ods)$/i;

/** Before parsing, so that a keystore is named as one, and not as a broken file. */
export function refuseCredentialStore(name: string, bytes: Uint8Array): void {
  const opening = new TextDecoder().decode(bytes.subarray(0, OPENING_LENGTH));
  if (isCredentialStore(name, opening)) throw new UnreadableError("credentials", LEFT_OUT);
}

/** After parsing, for an export that was saved again in another encoding or as a workbook. */
export function refusePasswordSheet(name: string, blocks: Block[]): void {
  const headingsOf = ({ text }: Block) => text.split("\n", 1)[0]?.split("|") ?? [];
  if (SPREADSHEET.test(name) && blocks.some((block) => block.type === "table" && isPasswordTable(headingsOf(block)))) {
    throw new UnreadableError("credentials", LEFT_OUT);
  }
}
