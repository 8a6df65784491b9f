import type { Offer } from "../../src/api/routes/offer.ts";
import type { RunView } from "../../src/service/view.ts";
import { useApi } from "../api/hooks.ts";
import { useTitle } from "../ui/hooks.ts";
import { Composer } from "./Composer.tsx";
import { REFRESH, RunList, RunRows } from "./RunList.tsx";

export function Home({ offer }: { offer: Offer }) {
  const { data: waiting = [] } = useApi<RunView[]>("/runs?status=waiting&limit=100", {
    ...REFRESH,
    refreshWhenHidden: true,
  });
  useTitle(waiting.length > 0 ? `(${waiting.length}) Waiting for you` : "Runs");
  return (
    <div className="home">
      <Composer offer={offer} />
      {waiting.length > 0 && (
        <section className="waiting-runs">
          <h2 className="label">Waiting for you</h2>
          <RunRows runs={waiting} />
        </section>
      )}
      <RunList shownAbove={waiting} />
    </div>
  );
}
