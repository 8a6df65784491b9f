// What the server lacks, and how to add it.
import type { ReactNode } from "react";
import type { Offer } from "../../src/api/routes/offer.ts";

export function ModelNotice({ offer: { model, model_problem, command } }: { offer: Offer }) {
  if (model_problem) return <p className="notice bad">{model_problem}</p>;
  if (model) return null;
  return (
    <p className="notice warn">
      <strong>No model is set.</strong> Research gives the best passages word for word, and builds cannot start. To add
      one, run <code>{command} setup</code> where the server runs. This page notices by itself.
    </p>
  );
}

export function buildObstacle(offer: Offer): ReactNode {
  if (!offer.may_build) {
    return (
      <p className="notice warn">
        Your key may not start builds. Ask for one made with <code>{offer.command} keys create NAME --build</code>.
      </p>
    );
  }
  if (!offer.model) return <ModelNotice offer={offer} />;
  return (
    offer.repos.length === 0 && (
      <p className="notice warn">
        <strong>This server has no repository to build in.</strong> Start it again with{" "}
        <code>{offer.command} serve --repo FOLDER</code>, naming a git repository or an empty folder.
      </p>
    )
  );
}
