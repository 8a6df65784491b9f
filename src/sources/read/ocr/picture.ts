import sharp, { type Sharp } from "sharp";

/** One byte of grey for each pixel. */
export interface Picture {
  data: Uint8Array;
  width: number;
  height: number;
}

/** The sides of the squares whose area a picture is shrunk to: for small print, and for large. */
const GLANCES = [1000, 400];
const TILE = 24;
/** Of 255. */
const LEAST_CONTRAST = 60;
/** A line of print is at least this many tiles long. */
const LINE_TILES = 4;

// Several readers work at once, each within its own limit of memory.
sharp.cache(false);
sharp.concurrency(1);

/** Takes grey or coloured pixels. */
export function imageOf({ data, width, height }: Picture): Sharp {
  return sharp(data, { raw: { width, height, channels: data.length === width * height ? 1 : 4 } });
}

export async function greyOf(image: Sharp): Promise<Picture> {
  const grey = image.flatten({ background: "white" }).greyscale();
  const { data, info } = await grey.raw({ depth: "uchar" }).toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

/**
 * A glance, which spares photographs the seconds that OCR takes. Print is sharp strokes on an even ground, and it goes
 * on along a line.
 */
export async function holdsPrint(whole: Picture): Promise<boolean> {
  for (const side of GLANCES) {
    const width = Math.min(whole.width, Math.ceil(side * Math.sqrt(whole.width / whole.height)));
    if (hasLine(await greyOf(imageOf(whole).resize(width)))) return true;
  }
  return false;
}

function hasLine(picture: Picture): boolean {
  const [across, down] = [Math.floor(picture.width / TILE), Math.floor(picture.height / TILE)];
  const columnRuns = new Uint16Array(across);
  for (let row = 0; row < down; row++) {
    let run = 0;
    for (let column = 0; column < across; column++) {
      const isInked = hasStrokes(picture, column * TILE, row * TILE);
      run = isInked ? run + 1 : 0;
      columnRuns[column] = isInked ? (columnRuns[column] ?? 0) + 1 : 0;
      if (run >= LINE_TILES || (columnRuns[column] ?? 0) >= 2 * LINE_TILES) return true;
    }
  }
  return false;
}

function hasStrokes({ data, width }: Picture, left: number, top: number): boolean {
  const rows = Array.from({ length: TILE }, (_, y) =>
    data.subarray((top + y) * width + left, (top + y) * width + left + TILE),
  );
  const greys = new Uint8Array(TILE * TILE);
  for (const [y, row] of rows.entries()) greys.set(row, y * TILE);
  greys.sort();
  const [darkest = 0, ground = 0, lightest = 0] = [greys[5], greys[greys.length / 2], greys.at(-6)];
  const contrast = lightest - darkest;
  if (contrast < LEAST_CONTRAST || Math.min(ground - darkest, lightest - ground) > 0.15 * contrast) return false;
  const middle = darkest + contrast / 2;
  const crossings = (row: Uint8Array): number =>
    row.filter((grey, x) => grey < middle !== (row[x - 1] ?? grey) < middle).length;
  return rows.filter((row) => crossings(row) >= 3).length >= 3;
}
