import type { Models } from "../../models/types.ts";
import type { RemovedSentence, Section } from "../../report/types.ts";
import type { Passage, Source } from "../../sources/types.ts";

export interface VerifyRequest {
  /** As the writer left it: a cited sentence is `unchecked`, and an uncited one has no verdict. */
  section: Section;
  /** All that the writer was shown, which includes every passage that the section cites. */
  passages: Passage[];
  /** Their sources. The writer saw each one's title and date. */
  sources: Source[];
  /** Null leaves the checks to code. */
  models: Models | null;
}

export interface Verified {
  /** Holds no `unsupported` sentence and no empty block. */
  section: Section;
  removed: RemovedSentence[];
}
