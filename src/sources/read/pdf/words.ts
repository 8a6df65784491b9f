import { type Cover, covers, coversOn } from "./covers.ts";
import type { Word } from "./lines.ts";
import { direct, doubleOut, floatOut, OUT, type Pdf, stringFrom } from "./pdfium.ts";
import { crosses, type Strike, strikesOn } from "./strikes.ts";

/** As multiples of the font size: the narrowest space, and the least step up or down to a superscript or subscript. */
const SPACE = 0.18;
const SHIFT = 0.2;
/** PDFium gives this for a hyphen that ends a line. */
const LINE_END_HYPHEN = 2;
const BLACKED_OUT = "█";
const BOLD_FONT = /bold|black|heavy|demi|-medi|cmbx|sfbx/i;
/** Symbol fonts put their bullets in the private use area. */
const SYMBOL_BULLET = /^[\uf06c\uf06e\uf076\uf0a7\uf0b7\uf0d8]$/;

/**
 * A point of the page, measured along and down from text that runs at `angle`, so that turned text reads like any.
 * Applied to its own result, it gives the point back.
 */
export function turned(x: number, y: number, angle: number): [along: number, down: number] {
  if (angle === 0) return [x, -y];
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [x * cos + y * sin, x * sin - y * cos];
}

/** The page's words, in the order in which the file draws them, without what is struck out or covered. */
export function wordsOf(pdf: Pdf, page: number): Word[] {
  const words = wordsBeside(page, [], []);
  const [strikes, boxes] = [strikesOn(pdf, page, words), coversOn(pdf, page, words)];
  // Letter by letter, since the new figure often touches the struck one.
  return strikes.length + boxes.length > 0 ? wordsBeside(page, strikes, boxes) : words;
}

function wordsBeside(page: number, strikes: Strike[], boxes: Cover[]): Word[] {
  const text = direct.FPDFText_LoadPage(page);
  direct.FPDF_GetPageBoundingBox(page, OUT);
  const [pageLeft, pageTop, pageRight, pageBottom] = [floatOut(0), floatOut(1), floatOut(2), floatOut(3)];
  const styleAt = stylesOf(text);
  const words: Word[] = [];
  let word: Word | undefined;
  for (let index = 0, count = direct.FPDFText_CountChars(text); index < count; index++) {
    const character = characterOf(direct.FPDFText_GetUnicode(text, index));
    // PDFium also breaks the line before a raised digit, so only the letters' places tell where a line ends.
    if (character === "") continue;
    if (character.trim() === "") {
      word = undefined;
      continue;
    }
    direct.FPDFText_GetCharOrigin(text, index, OUT, OUT + 8);
    const [x, y] = [doubleOut(0), doubleOut(1)];
    // Asking for the style is slow, and it seldom changes within a word.
    const { size, bold, angle } = word?.baseline === -y ? word : styleAt(index);
    const [left, baseline] = turned(x, y, angle);
    direct.FPDFText_GetLooseCharBox(text, index, OUT);
    const right = Math.max(turned(floatOut(2), floatOut(1), angle)[0], turned(floatOut(0), floatOut(3), angle)[0]);
    // A page that was cut from a larger sheet still holds the rest, unseen.
    if (x < pageLeft - size || x > pageRight || y < pageBottom - size || y > pageTop) continue;
    const letter = { text: character, left, right, baseline, size, bold, angle };
    const middle = (left + right) / 2;
    const centre = { ...letter, left: middle, right: middle };
    const cover = boxes.find(
      (box) => covers(box, centre) && !box.retyped.has(direct.FPDFText_GetTextObject(text, index)),
    );
    // A reader sees that something was blacked out, and nothing of what was whited out.
    if (cover?.isDark) letter.text = word?.text.endsWith(BLACKED_OUT) && adjoins(word, letter) ? "" : BLACKED_OUT;
    if (cover && !cover.isDark) word = undefined;
    else if (!cover && strikes.some((strike) => crosses(strike, centre))) word = undefined;
    else if (word && adjoins(word, letter)) append(word, letter);
    else {
      word = letter;
      words.push(word);
    }
  }
  direct.FPDFText_ClosePage(text);
  return withoutOverprint(words).map((each) => (SYMBOL_BULLET.test(each.text) ? { ...each, text: "•" } : each));
}

function characterOf(code: number): string {
  if (code === LINE_END_HYPHEN || code === 0xad) return "-";
  if (code < 0x20 || code > 0x10ffff) return "\ufffd".repeat(code === 9 || code === 10 || code === 13 ? 0 : 1);
  const character = String.fromCodePoint(code);
  const isLigature = code >= 0xfb00 && code <= 0xfb06;
  return isLigature ? character.normalize("NFKC") : character;
}

type Style = Pick<Word, "size" | "bold" | "angle">;

/** Characters that are drawn together share a style. */
function stylesOf(text: number): (index: number) => Style {
  const boldFonts = new Map<number, boolean>();
  let last: { object: number; style: Style } | undefined;
  return (index) => {
    const object = direct.FPDFText_GetTextObject(text, index);
    if (last?.object === object) return last.style;
    const font = direct.FPDFTextObj_GetFont(object);
    if (!boldFonts.has(font)) {
      const name = stringFrom((buffer, length) => direct.FPDFFont_GetBaseFontName(font, buffer, length), "latin1");
      boldFonts.set(font, BOLD_FONT.test(name));
    }
    direct.FPDFText_GetMatrix(text, index, OUT);
    const fontSize = direct.FPDFText_GetFontSize(text, index);
    const [a, b, c, d] = [floatOut(0), floatOut(1), floatOut(2), floatOut(3)];
    const size = Math.abs((fontSize * (a * d - b * c)) / Math.hypot(a, b)) || 1;
    const angle = Math.round((Math.atan2(b * fontSize, a * fontSize) * 180) / Math.PI + 360) % 360;
    last = { object, style: { size, angle, bold: boldFonts.get(font) ?? false } };
    return last.style;
  };
}

function adjoins(word: Word, letter: Word): boolean {
  const size = Math.max(word.size, letter.size);
  const gap = Math.max(letter.left - word.right, word.left - letter.right);
  const shift = letter.baseline - word.baseline;
  // A footnote's number is not part of the word or figure that follows it.
  const followsMarker = shift > SHIFT * size && letter.size > 1.15 * word.size;
  const isLevel = Math.abs(shift) < (letter.left > word.right - letter.size ? 0.6 : 0.05) * size;
  return letter.angle === word.angle && gap < SPACE * size && isLevel && !followsMarker;
}

function append(word: Word, letter: Word): void {
  // A raised digit after a number would otherwise change its value.
  const isRaised = word.baseline - letter.baseline > SHIFT * word.size;
  if (isRaised && /^[^^]*\d$/.test(word.text) && /[\d−–-]/.test(letter.text)) word.text += "^";
  word.text += letter.text;
  word.left = Math.min(word.left, letter.left);
  word.right = Math.max(word.right, letter.right);
  if (letter.size > 1.15 * word.size) Object.assign(word, { size: letter.size, baseline: letter.baseline });
}

/** Some programs make bold type or a shadow by drawing the same text again, a hair's breadth away. */
function withoutOverprint(words: Word[]): Word[] {
  const places = new Map<string, Word[]>();
  return words.filter((word) => {
    const same = places.get(word.text) ?? [];
    const near = 0.12 * word.size;
    const covers = (other: Word) =>
      Math.abs(other.left - word.left) < near && Math.abs(other.baseline - word.baseline) < near;
    if (same.some(covers)) return false;
    same.push(word);
    places.set(word.text, same);
    return true;
  });
}
