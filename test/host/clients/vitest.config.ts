import { defineConfig } from "vitest/config";
import suite from "../../../vitest.config.ts";

export default defineConfig({
  test: { ...suite.test, include: ["test/host/clients/*.trial.ts"], testTimeout: 400_000 },
});
