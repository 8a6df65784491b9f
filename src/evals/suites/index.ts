import type { Suite, SuiteName } from "../types.ts";
import { answersSuite } from "./answers.ts";
import { buildSuite } from "./build.ts";
import { conductorSuite } from "./conductor.ts";
import { judgeSuite } from "./judge.ts";
import { plannerSuite } from "./planner.ts";
import { reportsSuite } from "./reports.ts";
import { researcherSuite } from "./researcher.ts";
import { retrievalSuite } from "./retrieval.ts";
import { synthesizerSuite } from "./synthesizer.ts";
import { verifierSuite } from "./verifier.ts";
import { writerSuite } from "./writer.ts";

export const SUITES: Record<SuiteName, Suite> = {
  planner: plannerSuite,
  retrieval: retrievalSuite,
  researcher: researcherSuite,
  synthesizer: synthesizerSuite,
  writer: writerSuite,
  reports: reportsSuite,
  answers: answersSuite,
  verifier: verifierSuite,
  conductor: conductorSuite,
  build: buildSuite,
  judge: judgeSuite,
};
