import type { Cap } from "../../engine/types.ts";
import type { Models } from "../../models/types.ts";
import type { RemovedSentence, Section, Verdict } from "../../report/types.ts";
import type { Passage, Source } from "../../sources/types.ts";
import type { Exhibit, Line } from "./exhibits.ts";

export interface VerifyRequest {
  /** As the writer left it: a cited sentence is `unchecked`, and an uncited one has no verdict. */
  section: Section;
  /** All that the writer was shown, which includes every passage that the section cites. */
  passages: Passage[];
  /** Their sources. The writer saw each one's title and date. */
  sources: Source[];
  /** What the report answers. Its first sentence may lean on this, as in "No, both are films". */
  topic?: string;
  /** Null leaves the checks to code. */
  models: Models | null;
}

export interface Verified {
  /** Holds no `unsupported` sentence and no empty block. */
  section: Section;
  removed: RemovedSentence[];
  /** The cap that left some of it unchecked or unrepaired. */
  stopped?: Cap;
}

/** A sentence, or a table's row, with the texts to hold it against. */
export interface Claim {
  text: string;
  /** What it cites. For an uncited claim, whatever it may rest on. */
  exhibits: Exhibit[];
  cited: boolean;
  /** The sentence before it, which says what "it" or "that year" means. */
  previous?: string;
  /** The user's question. An uncited sentence may repeat its figures, to say that nothing was found on them. */
  topic?: string;
  /** The header of its table. */
  header?: string;
  /** A reason to fail it that the caller already knows. */
  fault?: string;
}

export interface Outcome {
  /** Absent when an uncited sentence turns out to claim nothing. */
  verdict?: Verdict;
  /** The words that support it. */
  lines: Line[];
  /** Why it is not supported. */
  reason?: string;
  /** The model's rewrite of an unsupported claim. It has not been checked. */
  fix?: string;
  stopped?: Cap;
}
