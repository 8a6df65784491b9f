export interface Unit {
  /** What it measures. Each currency is a dimension of its own, since no rate converts it. */
  dimension: string;
  /** Its size in the dimension's base unit. */
  factor: number;
}

const UNITS: [dimension: string, factor: number, names: string][] = [
  ["share", 1, "%|percent|per cent|pct|prozent|pour cent|por ciento|por cento"],
  ["points", 1, "percentage points?|pp|个百分点|prozentpunkten?"],
  ["points", 0.01, "basis points?|bps|个基点"],
  ["dollar", 1, "\\$|usd|dollars?|美元"],
  ["euro", 1, "€|eur|euros?|欧元"],
  ["sterling", 1, "£|gbp|pounds?|英镑"],
  ["yen", 1, "¥|jpy|yen|日元|円"],
  ["yuan", 1, "¥|cny|rmb|yuan|元"],
  ["rupee", 1, "₹|inr|rupees?"],
  ["length", 1e-9, "nm|nanomet(?:er|re)s?|纳米"],
  ["length", 0.001, "mm|millimet(?:er|re)s?|毫米"],
  ["length", 0.01, "cm|centimet(?:er|re)s?|厘米"],
  ["length", 1, "m|met(?:er|re)s?|米"],
  ["length", 1000, "km|kilomet(?:er|re)s?|公里|千米"],
  ["length", 0.0254, "inch(?:es)?|英寸"],
  ["length", 0.3048, "ft|feet|foot|英尺"],
  ["length", 1609.344, "mi|miles?|英里"],
  ["speed", 1, "km/h|kph|kilomet(?:er|re)s (?:per|an) hour"],
  ["speed", 1.609344, "mph|miles (?:per|an) hour"],
  ["area", 1, "m2|square met(?:er|re)s?|平方米"],
  ["area", 1e6, "km2|sq km|square kilomet(?:er|re)s?|平方公里"],
  ["area", 2_589_988, "sq mi|square miles?"],
  ["area", 1e4, "ha|hectares?|公顷"],
  ["area", 4046.856, "acres?"],
  ["mass", 1e-6, "μg|mcg|micrograms?|微克"],
  ["mass", 0.001, "mg|milligrams?|毫克"],
  ["mass", 1, "g|grams?|克"],
  ["mass", 1000, "kg|kilos?|kilograms?|公斤|千克"],
  ["mass", 1e6, "tonnes?|tons?|吨"],
  ["mass", 453.592, "lbs?|pounds?|磅"],
  ["volume", 0.001, "ml|millilit(?:er|re)s?|毫升"],
  ["volume", 1, "lit(?:er|re)s?"],
  ["volume", 3.78541, "gallons?"],
  ["time", 0.001, "ms|milliseconds?|毫秒"],
  ["time", 1, "seconds?|secs?|秒"],
  ["time", 60, "minutes?|mins?|分钟"],
  ["time", 3600, "hours?|hrs?|个?小时"],
  ["time", 86_400, "days?|天"],
  ["time", 604_800, "weeks?"],
  ["time", 2_629_800, "months?|个月"],
  ["time", 31_557_600, "years?"],
  ["time", 315_576_000, "decades?"],
  ["time", 3_155_760_000, "century|centuries"],
  ["power", 1, "watts?"],
  ["power", 1e3, "kw|kilowatts?|千瓦"],
  ["power", 1e6, "mw|megawatts?|兆瓦"],
  ["power", 1e9, "gw|gigawatts?|吉瓦"],
  ["energy", 1e3, "kwh|kilowatt[ -]hours?|千瓦时"],
  ["energy", 1e6, "mwh|megawatt[ -]hours?|兆瓦时"],
  ["energy", 1e9, "gwh|gigawatt[ -]hours?|吉瓦时"],
  ["energy", 1e12, "twh|terawatt[ -]hours?|太瓦时"],
  ["data", 1e3, "kb|kilobytes?"],
  ["data", 1e6, "mb|megabytes?"],
  ["data", 1e9, "gb|gigabytes?"],
  ["data", 1e12, "tb|terabytes?"],
  ["celsius", 1, "° ?c|degrees celsius|摄氏度"],
  ["fahrenheit", 1, "° ?f|degrees fahrenheit|华氏度"],
];

const PATTERNS = UNITS.map(([dimension, factor, names]) => ({
  unit: { dimension, factor },
  pattern: new RegExp(`^[ -]?(?:${names})(?!(?<=[a-z])\\p{sc=Latin})`, "iu"),
}));

/** The unit that a text starts with. The longest name wins, and a name such as "pounds" gives two units. */
export function unitsAt(text: string): { units: Unit[]; length: number } {
  const found = PATTERNS.map(({ unit, pattern }) => ({ unit, length: pattern.exec(text)?.[0].length ?? 0 }));
  const length = Math.max(...found.map((match) => match.length));
  return { units: found.filter((match) => length > 0 && match.length === length).map(({ unit }) => unit), length };
}
