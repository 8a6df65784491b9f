import sharp from "sharp";
import { messageOf } from "../../../errors.ts";
import { type Content, openingHeading } from "../content.ts";
import { illegible, NO_PRINT, UnreadableError } from "../errors.ts";
import { blocksOf } from "../pdf/blocks.ts";
import { type Region, regionsOf } from "../pdf/regions.ts";
import { greyOf, holdsPrint } from "./picture.ts";
import { recognise } from "./recognise.ts";
import { mayScan, type Scans } from "./scans.ts";

/** In pixels. */
const ICON_SIDE = 128;
/** Letters on a screen are too small for OCR, and a camera gives more pixels than it needs. */
const READ_AT = { side: 3300, mostEnlarged: 3, mostPixels: 9e6 };

/** Reads a picture by OCR. A TIFF may hold many pages, and of an animation the first frame is read. */
export async function readImage(bytes: Uint8Array): Promise<Content> {
  const { format, pages = 1 } = await sharp(bytes).metadata().catch(refuse);
  const count = format === "tiff" ? pages : 1;
  const regions: Region[][] = [];
  const scannedPages: number[] = [];
  const scans: Scans = { read: 0, failed: 0 };
  for (let page = 1; page <= count; page++) {
    const picture = await printOn(bytes, page).catch(refuse);
    if (!picture) continue;
    const scan = mayScan(scans) ? await recognise(picture) : undefined;
    scans[scan ? "read" : "failed"]++;
    if (scan) regions.push(regionsOf(scan.words, { page, ocr: true, top: 0, bottom: scan.height }));
    else scannedPages.push(page);
  }
  if (scans.read === 0) throw scans.failed > 0 ? illegible("picture") : new UnreadableError("empty", NO_PRINT);
  const found = blocksOf(regions, []);
  const blocks = count > 1 ? found : found.map(({ page: _, ...block }) => block);
  return { title: openingHeading(blocks), blocks, scannedPages };
}

async function printOn(bytes: Uint8Array, page: number) {
  const image = sharp(bytes, { page: page - 1, autoOrient: true, failOn: "truncated" });
  const { width, height } = (await image.metadata()).autoOrient;
  const side = Math.max(width, height);
  if (side <= ICON_SIDE) return undefined;
  const enlarged = Math.max(1, Math.min(READ_AT.mostEnlarged, READ_AT.side / side));
  const scale = Math.min(enlarged, Math.sqrt(READ_AT.mostPixels / (width * height)));
  const picture = await greyOf(image.resize(Math.ceil(width * scale)));
  return (await holdsPrint(picture)) ? picture : undefined;
}

function refuse(error: unknown): never {
  const [cause = ""] = messageOf(error).split("\n", 1);
  if (cause.includes("pixel limit")) throw new UnreadableError("oversized", "too large: over 268 million pixels");
  throw new UnreadableError("broken", `broken picture: ${cause}`);
}
