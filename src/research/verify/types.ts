import type { Cap } from "../../engine/types.ts";
import type { Basis, Verdict } from "../../report/types.ts";
import type { Exhibit } from "./exhibits.ts";
import type { Line, Part } from "./lines.ts";

/** A sentence, a table's row or a block of code, with the texts to hold it against. */
export interface Claim {
  text: string;
  /** What it cites. For an uncited claim, whatever it may rest on. */
  exhibits: Exhibit[];
  cited: boolean;
  /** Texts that it does not cite, and may be given in place of those that it does. */
  others?: Exhibit[];
  /** The pages or sections of a long document that it names. */
  focus?: Part[];
  basis?: Basis;
  formula?: string;
  code?: boolean;
  /** What bore out some of it at its last check. That may be a neighbour's passage, which it does not cite. */
  provedInPartBy?: Exhibit[];
  /** The writer gave it, or a part of it, from memory, and code chose its sources. */
  recalled?: boolean;
  /** The writer cited nothing, and a search found its sources. It may still be advice that needs none. */
  lent?: boolean;
  /** It is set off as its source's own words, so it claims only that the source has them. */
  quoted?: boolean;
  /** The heading that it stands under. */
  heading?: string;
  /** The sentence before it, which says what "it" or "that year" means. */
  previous?: string;
  /** The header of its table. */
  header?: string;
  /** The user's question. A claim may repeat its names and figures. */
  topic?: string;
  /** The report's other statements that work a figure out. Each has a check of its own, so a claim may repeat it. */
  worked?: string[];
  /** Something for the model to look at, which the caller knows. */
  note?: string;
}

/**
 * `passages` are a research run's evidence: the model reads them whole, may give a claim any of them, and repairs what
 * fails. `documents` are what someone's report cites: it reads an excerpt, and may ask for more.
 */
export type Against = "passages" | "documents";

export interface Outcome {
  /** Absent when an uncited sentence turns out to claim nothing. */
  verdict?: Verdict;
  /** The words that support it. */
  lines: Line[];
  /** The arithmetic that bears it out, which code has worked through. */
  formula?: string;
  /** Why it is not supported. */
  reason?: string;
  /** The model's rewrite of an unsupported claim. It has not been checked. */
  fix?: string;
  /** Words by which the model would look for support in the text that it was not shown. */
  search?: string;
  /** The words that support the sound parts of an unsupported claim. */
  partProof?: Line[];
  /** The model is sure of the part that no source states. */
  known?: boolean;
  stopped?: Cap;
}

export interface ClaimNote {
  /**
   * A `fault` fails the claim, whatever a model says. The others are notes for the model. With no model to ask, a
   * `conflict` is enough to flag a claim in someone's report, but never to remove one.
   */
  weight: "fault" | "conflict" | "doubt";
  reason: string;
  /** The source lacks one of the claim's figures, so no quotation can bear it out. */
  isAbsence?: boolean;
}
