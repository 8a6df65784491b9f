import { unzipSync } from "fflate";
import { decodeText } from "../decode.ts";
import { refuseOversized } from "../errors.ts";
import { type Element, parseTree, textIn } from "../html/tree.ts";

export type Parts = Record<string, Uint8Array>;

type IsWanted = (name: string) => boolean;

export function unpack(bytes: Uint8Array, isWanted: IsWanted): Parts {
  refuseOversizedParts(bytes, isWanted);
  return unzipSync(bytes, { filter: ({ name }) => isWanted(name) });
}

/** Adds up the sizes in a ZIP archive's list of parts, and unpacks none. */
function refuseOversizedParts(bytes: Uint8Array, isWanted: IsWanted): void {
  let size = 0;
  unzipSync(bytes, {
    filter: ({ name, originalSize }) => {
      if (isWanted(name)) size += originalSize;
      return false;
    },
  });
  refuseOversized(size);
}

export function elementsOf(part: Uint8Array | undefined): Element[] {
  return part ? parseTree(decodeText(part), { xmlMode: true }).elements : [];
}

/** The text of the first element that has one of the tags. */
export function textAt(elements: Element[], ...tags: string[]): string | undefined {
  const element = elements.find(({ tag }) => tags.includes(tag));
  return element && textIn(element);
}
