import { useState } from "react";
import type { Question } from "../../src/engine/types.ts";
import { useRunDraft } from "../run/context.ts";
import { Mockup, SCREEN_WIDTHS } from "../run/files.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Choice, Field } from "../ui/forms.tsx";

export interface OfferedDirection {
  value: string;
  name: string;
  idea: string;
  mockup: string;
}

const SCREENS = [
  ["desktop", "Desktop"],
  ["phone", "Phone"],
] as const;

export const PICK_CHANGES = "changes";

interface DirectionsProps {
  directions: OfferedDirection[];
  question: Question;
  pick(choice: string, changes: string): void;
}

export function Directions({ directions, question, pick }: DirectionsProps) {
  const [screen, setScreen] = useState<keyof typeof SCREEN_WIDTHS>("desktop");
  const [enlarged, setEnlarged] = useState<OfferedDirection>();
  const [changes, setChanges] = useRunDraft(PICK_CHANGES);
  return (
    <>
      <div className="spread">
        <p className="muted">{/^Recommended: .*/m.exec(question.text)?.[0]}</p>
        <Choice label="Screen" value={screen} options={SCREENS} onChange={setScreen} />
      </div>
      <ul className={`directions ${screen}`}>
        {directions.map((direction) => {
          const { value, name, idea, mockup } = direction;
          return (
            <li key={value}>
              <div inert>
                <Mockup name={mockup} title={name} screenWidth={SCREEN_WIDTHS[screen]} />
              </div>
              <h3>{name}</h3>
              <p className="muted">{idea}</p>
              <div className="row">
                <button
                  type="button"
                  className={value === question.recommended ? "primary" : undefined}
                  aria-label={`Pick this: ${name}`}
                  onClick={() => pick(value, changes.trim())}
                >
                  Pick this
                </button>
                <button
                  type="button"
                  className="quiet"
                  aria-label={`Full size: ${name}`}
                  onClick={() => setEnlarged(direction)}
                >
                  Full size
                </button>
              </div>
            </li>
          );
        })}
      </ul>
      <Field
        label="Changes to the one you pick, if any"
        placeholder="For example: without the icons"
        value={changes}
        onChange={setChanges}
      />
      {enlarged && (
        <Dialog title={enlarged.name} shape="wide" onClose={() => setEnlarged(undefined)}>
          <Mockup name={enlarged.mockup} title={enlarged.name} />
        </Dialog>
      )}
    </>
  );
}
