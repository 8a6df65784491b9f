// Works out a formula that a model wrote. It is parsed, never run.

export interface Worked {
  value: number;
  /** Its numbers, as they are written. */
  operands: number[];
}

const LONGEST_FORMULA = 1000;
const TOKEN = /\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d*\.?\d+(?:e[+-]?\d+)?|\*\*|log(?:2|10)|[a-z]+|\S/g;
const SYNONYMS: Record<string, string> = { "**": "^", "×": "*", x: "*", "·": "*", "÷": "/", "−": "-", "–": "-" };
const { abs, sqrt, log: ln, log2, log10, exp, ceil, floor, round } = Math;
const FUNCTIONS = new Map(Object.entries({ abs, sqrt, ln, log2, log10, exp, ceil, floor, round }));

/** Numbers, `+ - * / ^ %`, brackets and the functions above. Anything else, or a division by zero, gives nothing. */
export function workOut(formula: string): Worked | undefined {
  if (formula.length > LONGEST_FORMULA) return undefined;
  const written =
    formula
      .toLowerCase()
      .replace(/[$€£¥₹]/g, "")
      .match(TOKEN) ?? [];
  const tokens = written.map((token) => (Object.hasOwn(SYNONYMS, token) ? SYNONYMS[token] : token));
  const operands: number[] = [];
  const take = (token: string): boolean => tokens[0] === token && Boolean(tokens.shift());

  function sum(): number {
    let value = product();
    while (true) {
      if (take("+")) value += product();
      else if (take("-")) value -= product();
      else return value;
    }
  }

  function product(): number {
    let value = signed();
    while (true) {
      if (take("*")) value *= signed();
      else if (take("/")) value /= signed() || Number.NaN;
      else return value;
    }
  }

  function signed(): number {
    if (take("-")) return -signed();
    const base = term() / (take("%") ? 100 : 1);
    if (!take("^")) return base;
    const power = signed();
    // To the power of 0, even what is no number would come to 1.
    return Number.isNaN(base) ? base : base ** power;
  }

  function term(): number {
    if (take("(")) {
      const value = sum();
      return take(")") ? value : Number.NaN;
    }
    const token = tokens.shift() ?? "";
    const apply = FUNCTIONS.get(token);
    if (apply) return apply(term());
    if (!/\d/.test(token)) return Number.NaN;
    const value = Number(token.replaceAll(",", ""));
    operands.push(value);
    return value;
  }

  const value = sum();
  return tokens.length === 0 && Number.isFinite(value) ? { value, operands } : undefined;
}
