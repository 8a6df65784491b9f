import { createContext, use } from "react";
import type { Offer } from "../../src/api/routes/offer.ts";
import type { RunEvent } from "../../src/engine/types.ts";
import { UNFINISHED } from "../../src/engine/types.ts";
import type { RunView } from "../../src/service/view.ts";

interface OpenRun {
  run: RunView;
  events: RunEvent[];
  offer: Offer;
  /** Posts to one of the run's routes, and shows the run that comes back. */
  steer(action: "answer" | "messages" | "cancel" | "resume", body?: object): Promise<void>;
}

export const RunContext = createContext<OpenRun | null>(null);

export const useRun = (): OpenRun => use(RunContext) as OpenRun;

export const isLive = ({ status }: RunView): boolean => UNFINISHED.includes(status);
