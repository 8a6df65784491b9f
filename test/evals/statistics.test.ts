import { describe, expect, it } from "vitest";
import { estimate, pairedDifference } from "../../src/evals/statistics.ts";

const samples = (values) => values.map((value, index) => ({ id: `case-${index}`, value }));
const rounded = ({ mean, interval }) => [mean, ...interval].map((value) => Number(value.toFixed(2)));

describe("intervals", () => {
  it("match the paired t-test on Student's sleep data", () => {
    const first = samples([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]);
    const second = samples([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]);
    expect(rounded(pairedDifference(first, second.toReversed(), false))).toEqual([1.58, 0.7, 2.46]);
  });

  it("pair only the cases that both sides scored", () => {
    expect(pairedDifference(samples([1, null, 3, 9]), samples([2, 5, 4]), false)).toMatchObject({ mean: 1, cases: 2 });
  });

  it("claim no certainty from a clean sweep, and no interval from one case", () => {
    expect(rounded(estimate(samples([1, 1, 1, 1]), true))).toEqual([1, 0.51, 1]);
    expect(estimate(samples([1]), true).interval).toBeNull();
  });

  it("pool a share over its items, and pass over a case that has none", () => {
    const reports = [
      [1, 30],
      [0.5, 10],
      [0, 0],
    ].map(([value, weight]) => ({ id: String(weight), value, weight }));
    expect(estimate(reports, true)).toMatchObject({ mean: 35 / 40, cases: 2 });
  });
});
