import { DeadEnd } from "../engine/interruptions.ts";

/** Retrieval gave no evidence, so there is nothing that a report could honestly say. */
export class NothingFound extends DeadEnd {}
