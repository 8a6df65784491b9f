import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "../src/index.js";

test("reads each unit", () => {
  assert.deepEqual(["1d", "1h", "1m", "1s", "1ms"].map(parse), [86_400_000, 3_600_000, 60_000, 1000, 1]);
});

test("reads fractions", () => {
  assert.equal(parse("1.5h"), 5_400_000);
});

test("refuses a number with no unit", () => {
  assert.throws(() => parse("90"), SyntaxError);
});

test("refuses more than one unit", () => {
  assert.throws(() => parse("1h 30m"), SyntaxError);
});
