import { expect, test } from "vitest";
import { runUnderFaults } from "../../bench/cluster/faults.ts";
import { describeWith } from "../support/programs.ts";

describeWith(["initdb", "postgres", "redis-server", "redis-cli"], "a cluster under faults", () => {
  test("finishes every run once, repeats no committed call and passes no cap", { timeout: 240_000 }, async () => {
    const plan = { runs: 30, seed: 1, workers: 2, pauseMs: 100, faultCount: 8, patienceMs: 150_000 };
    const { violations, complete, takeovers, errors } = await runUnderFaults(plan);
    expect({ errors, violations: Object.entries(violations).filter(([, count]) => count) }).toEqual({
      errors: [],
      violations: [],
    });
    expect(complete).toBe(30);
    expect(takeovers).toBeGreaterThan(0);
  });
});
