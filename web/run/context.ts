import { createContext, use } from "react";
import type { Offer } from "../../src/api/routes/offer.ts";
import type { RunEvent } from "../../src/engine/types.ts";
import { UNFINISHED } from "../../src/engine/types.ts";
import type { RunView } from "../../src/service/view.ts";
import { useDraft } from "../ui/hooks.ts";

interface OpenRun {
  run: RunView;
  events: RunEvent[];
  offer: Offer;
  /** Posts to one of the run's routes, and shows the run that comes back. */
  steer(action: "answer" | "messages" | "cancel" | "resume", body?: object): Promise<void>;
}

export const RunContext = createContext<OpenRun | null>(null);

export const useRun = (): OpenRun => use(RunContext) as OpenRun;

/** What is being typed into one of this run's boxes. */
export const useRunDraft = (box: string) => useDraft(`${useRun().run.id}.${box}`);

export const isLive = ({ status }: RunView): boolean => UNFINISHED.includes(status);
