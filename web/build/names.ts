import type { Document } from "../../src/conductor/documents.ts";
import { titled } from "../ui/format.ts";

const NAMES: Record<string, string> = { feature: "Feature summary", qa: "QA summary", security: "Security summary" };

export function documentName({ kind, version }: Pick<Document, "kind" | "version">): string {
  return `${NAMES[kind] ?? titled(kind)} v${version}`;
}

export function madeFrom(document: Pick<Document, "madeFrom">): string {
  const inputs = Object.entries(document.madeFrom).map(([kind, version]) => `${kind} v${version}`);
  return inputs.length > 0 ? `from ${inputs.join(", ")}` : "";
}
