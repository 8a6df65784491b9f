// Numbers that are written as words.

const SCALES: [number, string][] = [
  [1e12, "trillions?|tn|万亿|兆(?![瓦字])|조"],
  [1e9, "billions?|bn|bln|milliarden?|milliards?|miliard[oi]|mrd|mil millones|bilh(?:ão|ões)|млрд|миллиард\\p{L}*|tỷ"],
  [1e8, "亿|億|억"],
  [1e7, "crores?|千万"],
  [1e6, "millions?|mn|mln|millionen|mio|millones|millón|milion[ei]|milh(?:ão|ões)|млн|миллион\\p{L}*|triệu|百万"],
  [1e5, "lakhs?"],
  [1e4, "万|萬|만"],
  [1e3, "thousand|tausend|mille|mil|тыс\\p{L}*|nghìn|千(?![米克瓦])"],
  [100, "hundred"],
];
const SCALE_PATTERNS = SCALES.map(([scale, names]) => ({
  scale,
  pattern: new RegExp(`^[ 多余-]?(?:${names})(?!(?<=\\p{sc=Latin})\\p{sc=Latin})`, "iu"),
}));

/** The word such as "million" or "亿" that a text starts with. */
export function scaleAt(text: string): { scale: number; length: number } {
  for (const { scale, pattern } of SCALE_PATTERNS) {
    const match = pattern.exec(text);
    if (match) return { scale, length: match[0].length };
  }
  return { scale: 1, length: 0 };
}

const counted = (words: string, first: number, step: number): [string, number][] =>
  words.split(" ").map((word, index) => [word, first + index * step]);

const SMALL = new Map([
  ...counted("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen", 0, 1),
  ...counted("sixteen seventeen eighteen nineteen", 16, 1),
  ...counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
]);
const ORDINALS = new Map([
  ...counted("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth", 1, 1),
  ...counted("fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth", 14, 1),
]);
const LARGE = new Map(Object.entries({ thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 }));

const either = (words: Map<string, number>): string => `(?:${[...words.keys()].join("|")})\\b`;
const ONES = "(?:one|two|three|four|five|six|seven|eight|nine)\\b";
const BELOW_100 = `(?:[a-z]{3,5}ty[ -]${ONES}|${either(SMALL)})`;
const GROUP = `(?:(?:${BELOW_100}|an?) hundred\\b(?: (?:and )?${BELOW_100})?|${BELOW_100}|a(?= ${either(LARGE)}))`;

export const ENGLISH_NUMBER = `\\b(?:(?:[a-z]{3,5}ty-)?${either(ORDINALS)}|${GROUP}(?: ${either(LARGE)}(?: (?:and )?${GROUP})?){0,4})`;

/** The value of a match of `ENGLISH_NUMBER`, and the size of its last word: a million for "two million". */
export function englishValue(text: string): { value: number; step: number } {
  const words = text.toLowerCase().split(/[ -]/);
  let total = 0;
  let group = 0;
  for (const word of words) {
    const large = LARGE.get(word);
    if (large) [total, group] = [total + (group || 1) * large, 0];
    else if (word === "hundred") group = (group || 1) * 100;
    else group += SMALL.get(word) ?? ORDINALS.get(word) ?? 0;
  }
  return { value: total + group, step: LARGE.get(words.at(-1) ?? "") ?? 1 };
}

const HAN_DIGITS = "零一二三四五六七八九";
const HAN_PLACES: Record<string, number> = { 十: 10, 百: 100, 千: 1e3, 万: 1e4, 萬: 1e4, 亿: 1e8, 億: 1e8 };

export const CHINESE_NUMBER =
  "[〇零一二两三四五六七八九十](?:[〇零一二两三四五六七八九十百万萬亿億]|千(?![米克瓦])){0,24}(?:点[〇零一二三四五六七八九]{1,6})?";

export function chineseValue(text: string): { value: number; step: number } {
  const [whole = "", fraction = ""] = text.replaceAll("两", "二").replaceAll("〇", "零").split("点");
  let [total, group, digits] = [0, 0, 0];
  for (const character of whole) {
    const place = HAN_PLACES[character];
    // A year is spelled digit by digit.
    if (!place) digits = digits * 10 + HAN_DIGITS.indexOf(character);
    else if (place < 1e4) [group, digits] = [group + (digits || 1) * place, 0];
    else if (place > total) [total, group, digits] = [(total + group + digits) * place, 0, 0];
    else [total, group, digits] = [total + (group + digits) * place, 0, 0];
  }
  const decimals = [...fraction].map((digit) => HAN_DIGITS.indexOf(digit)).join("");
  const last = HAN_PLACES[whole.at(-1) ?? ""] ?? 1;
  const step = fraction ? 10 ** -fraction.length : last >= 1e4 ? last : 1;
  return { value: total + group + digits + Number(`0.${decimals}`), step };
}

/** Words that give a number without being one. They can bear out a figure, but a claim is not held to them. */
export const IMPLIED: [RegExp, number[]][] = [
  [/\bhalf a million\b/i, [5e5]],
  [/\bhal(?:f|ved)\b|一半|半数/i, [0.5, 50]],
  [/\b(?:a|one)[ -]third\b|三分之一/i, [33]],
  [/\btwo[ -]thirds\b|三分之二/i, [66, 67]],
  [/\b(?:a|one)[ -]quarter\b|四分之一/i, [25]],
  [/\bthree[ -]quarters\b|四分之三/i, [75]],
  [/\b(?:a|one)[ -]fifth\b|五分之一/i, [20]],
  [/\b(?:twice|doubled?|both|pair|couple)\b|翻倍|翻番/i, [2]],
  [/\b(?:tripled?|trio)\b/i, [3]],
  [/\bdecade\b/i, [10]],
  [/\bdozen\b/i, [12]],
  [/\bcentury\b/i, [100]],
];
