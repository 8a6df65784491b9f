import { strFromU8, unzipSync } from "fflate";
import mammoth from "mammoth";
import { type Content, dateOf, openingHeading } from "./content.ts";
import { asBuffer } from "./decode.ts";
import { isMarkup, withEquationsAsText } from "./docx-equations.ts";
import { refuseOversized, UnreadableError } from "./errors.ts";
import { unsupported } from "./format.ts";
import { blocksOf, documentBlock } from "./html/blocks.ts";
import { parseTree, textIn } from "./html/tree.ts";

const PROPERTIES = "docProps/core.xml";

export async function readDocx(bytes: Uint8Array): Promise<Content> {
  const { properties, hasPictures } = inspect(bytes);
  let notes = 0;
  const html = (await toHtml(bytes))
    .replace(/<a href="#(?:foot|end)note-ref-\d+">↑<\/a>/g, "")
    .replace(/<li id="(?:foot|end)note-\d+"><p>(.*?)<\/li>/gs, (_, note) => `<div><p>[${++notes}] ${note}</div>`);
  const blocks = blocksOf(parseTree(html).root).map(documentBlock);
  if (blocks.length === 0 && hasPictures) {
    throw new UnreadableError("image-only", "image-only: the document holds pictures and no text");
  }
  const property = (tag: string): string | undefined => {
    const element = properties.find((candidate) => candidate.tag === tag);
    return element && textIn(element);
  };
  return { title: property("dc:title") || openingHeading(blocks), date: dateOf(property("dcterms:created")), blocks };
}

export function convertDocx(bytes: Uint8Array): Promise<string> {
  inspect(bytes);
  return toHtml(bytes);
}

async function toHtml(bytes: Uint8Array): Promise<string> {
  const options = {
    styleMap: ["p[style-name='Title'] => h1:fresh"],
    includeEmbeddedStyleMap: false,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  };
  return (await mammoth.convertToHtml({ buffer: asBuffer(withEquationsAsText(bytes)) }, options)).value;
}

/** Looks through the archive's list of parts before anything large is unpacked. */
function inspect(bytes: Uint8Array) {
  const names: string[] = [];
  let unpackedXml = 0;
  const parts = unzipSync(bytes, {
    filter: ({ name, originalSize }) => {
      names.push(name);
      if (isMarkup(name)) unpackedXml += originalSize;
      refuseOversized(unpackedXml);
      return name === PROPERTIES;
    },
  });
  if (!names.some((name) => name.startsWith("word/"))) throw unsupported("a ZIP archive that is no Word document");
  return {
    properties: parseTree(strFromU8(parts[PROPERTIES] ?? new Uint8Array())).elements,
    hasPictures: names.some((name) => name.startsWith("word/media/")),
  };
}
