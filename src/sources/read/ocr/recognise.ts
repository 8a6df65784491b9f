import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import Tesseract from "tesseract.js";
import { allowMore, current } from "../job.ts";
import { lettersIn, quantile, type Word } from "../pdf/lines.ts";
import { greyOf, imageOf, type Picture } from "./picture.ts";

const SECONDS_PER_PAGE = 60;
/** Tesseract's confidence, of 100. A page below the first is garbage, and a line below the second is a speck or a logo. */
const SURE = { page: 60, line: 35 };
const FEWEST_LETTERS = 4;
const SAMPLE_PIXELS = 900;
/** The size that the usual type is scaled to, since the rules of layout think in points. */
const BODY_POINTS = 10;

/** The words of a picture, measured as if it were upright and straight. */
export interface RecognisedPage {
  words: Word[];
  height: number;
  /** Where a point among the words lies in the picture, as shares of its width and height. */
  locate(along: number, down: number): [x: number, y: number];
}

interface Reading {
  lines: Tesseract.Line[];
  /** In radians: how far Tesseract turned the picture clockwise to straighten it. */
  skew: number;
}

let started: { languages: string; worker: Promise<Tesseract.Worker> } | undefined;

/** Gives nothing for handwriting, a blurred scan or a script whose data is missing: a guess would pass for a fact. */
export async function recognise(picture: Picture): Promise<RecognisedPage | undefined> {
  allowMore(SECONDS_PER_PAGE);
  const upright = await read(picture);
  if (isSure(upright) && !runsDown(upright)) return scanOf(upright, picture, 0);
  const [width, height] = [Math.min(SAMPLE_PIXELS, picture.width), Math.min(SAMPLE_PIXELS, picture.height)];
  const busiest = await greyOf(imageOf(picture).resize(width, height, { withoutReduction: true, position: "entropy" }));
  for (const turn of [90, 270, 180]) {
    const sample = await read(await greyOf(imageOf(busiest).rotate(turn)));
    if (!isSure(sample) || runsDown(sample)) continue;
    const reading = await read(await greyOf(imageOf(picture).rotate(turn)));
    if (isSure(reading)) return scanOf(reading, picture, turn);
  }
  return undefined;
}

async function read({ data, width, height }: Picture): Promise<Reading> {
  const greymap = Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), data]);
  const result = await (await tesseract()).recognize(greymap, { rotateAuto: true }, { text: false, blocks: true });
  const lines = (result.data.blocks ?? []).flatMap((block) => block.paragraphs).flatMap(({ lines }) => lines);
  return { lines: lines.filter((line) => line.text.trim()), skew: result.data.rotateRadians ?? 0 };
}

/** Started once for each set of languages, with data from the disk alone. */
async function tesseract(): Promise<Tesseract.Worker> {
  const { folder, added = [] } = current.languages ?? {};
  const languages = JSON.stringify([folder, added]);
  if (started?.languages === languages) return started.worker;
  await (await started?.worker)?.terminate();
  const english = dirname(createRequire(import.meta.url).resolve("@tesseract.js-data/eng"));
  const worker = new Promise<Tesseract.Worker>((resolve, reject) => {
    Tesseract.createWorker([...added.map(({ code }) => code), "eng"], Tesseract.OEM.LSTM_ONLY, {
      langPath: join(english, "4.0.0_best_int"),
      cachePath: folder,
      cacheMethod: folder ? "readOnly" : "none",
      errorHandler: (cause) => reject(new Error(`OCR could not start with the languages that were added: ${cause}`)),
    }).then(resolve, reject);
  });
  await (await worker).setParameters({ tessedit_pageseg_mode: Tesseract.PSM.AUTO, user_defined_dpi: "300" });
  started = { languages, worker };
  return worker;
}

function isSure({ lines }: Reading): boolean {
  const words = lines.flatMap((line) => line.words);
  const letters = lettersIn(words);
  const confidence = words.reduce((sum, word) => sum + word.confidence * word.text.length, 0) / letters;
  return letters >= FEWEST_LETTERS && confidence >= SURE.page;
}

/** Tesseract reads some pages that lie on their side, but then its measures are of no use. */
function runsDown({ lines }: Reading): boolean {
  return lines.filter(({ bbox }) => bbox.y1 - bbox.y0 > 2 * (bbox.x1 - bbox.x0)).length > lines.length / 2;
}

function scanOf({ lines: all, skew }: Reading, picture: Picture, turn: number): RecognisedPage {
  const lines = all.filter((line) => line.confidence >= SURE.line);
  const heightOf = (line: Tesseract.Line): number => line.rowAttributes.rowHeight;
  const heights = lines.flatMap((line) => line.words.map(() => heightOf(line)));
  const usual = quantile(heights, 0.5);
  const scale = BODY_POINTS / usual;
  const words = lines.flatMap((line) => {
    // Heights are estimates, and lines of one paragraph must come out alike.
    const size = Math.abs(heightOf(line) - usual) < 0.35 * usual ? BODY_POINTS : scale * heightOf(line);
    const style = { baseline: (scale * (line.baseline.y0 + line.baseline.y1)) / 2, size, bold: false, angle: 0 };
    return line.words
      .filter(({ text }) => text.trim() && text !== "|")
      .map(({ text, bbox }) => ({ text, left: scale * bbox.x0, right: scale * bbox.x1, ...style }));
  });

  const [width, height] = turn % 180 === 0 ? [picture.width, picture.height] : [picture.height, picture.width];
  const back = -skew - (turn * Math.PI) / 180;
  function locate(along: number, down: number): [number, number] {
    const [x, y] = [along / scale - width / 2, down / scale - height / 2];
    const [cos, sin] = [Math.cos(back), Math.sin(back)];
    return [0.5 + (x * cos - y * sin) / picture.width, 0.5 + (x * sin + y * cos) / picture.height];
  }
  return { words, height: scale * height, locate };
}
