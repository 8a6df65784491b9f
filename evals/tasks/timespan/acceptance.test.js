import assert from "node:assert/strict";
import { test } from "node:test";
import * as timespan from "../src/index.js";

const { parse, format } = timespan;

test("reads several units, with or without spaces", () => {
  assert.equal(parse("1h 30m"), 5_400_000);
  assert.equal(parse("1h30m15s"), 5_415_000);
  assert.equal(parse("1m5ms"), 60_005);
});

test("a leading minus covers the whole duration", () => {
  assert.equal(parse("-1h 30m"), -5_400_000);
});

test("refuses units out of order, repeated or malformed", () => {
  assert.equal(parse("1d 1ms"), 86_400_001);
  for (const text of ["30m 1h", "1h 1h", "1h -30m", "--1h", "-", "", " ", "1h 30", "1h and 2m", "1w"]) {
    assert.throws(() => parse(text), SyntaxError, `"${text}"`);
  }
});

test("formats without the units that are zero", () => {
  assert.deepEqual(
    [5_400_000, 86_400_001, 0, -61_000].map((value) => format(value)),
    ["1h 30m", "1d 1ms", "0ms", "-1m 1s"],
  );
});

test("parse undoes format", () => {
  for (const value of [1, 999, 59_999, 90_061_001, -90_061_001, 10 ** 14 + 7])
    assert.equal(parse(format(value)), value);
});

test("rounds to consecutive units", () => {
  assert.equal(format(5_380_000, { parts: 2 }), "1h 30m");
  assert.equal(format(3_605_000, { parts: 2 }), "1h");
  assert.equal(format(1500, { parts: 9 }), "1s 500ms");
});

test("rounding carries into a larger unit", () => {
  assert.equal(format(3_599_600, { parts: 2 }), "1h");
  assert.equal(format(86_390_000, { parts: 1 }), "1d");
});

test("halves round away from zero", () => {
  assert.equal(format(90_000, { parts: 1 }), "2m");
  assert.equal(format(-90_000, { parts: 1 }), "-2m");
});

test("refuses bad values and bad parts", () => {
  for (const value of [1.5, Number.NaN, Number.POSITIVE_INFINITY, 2 ** 53])
    assert.throws(() => format(value), RangeError);
  for (const parts of [0, -1, 1.5]) assert.throws(() => format(1000, { parts }), RangeError);
});
