import { type ReactNode, useId, useLayoutEffect, useRef } from "react";

interface DialogProps {
  title: string;
  /** `side` slides over the edge of the page, and `wide` nearly fills it. */
  shape?: "small" | "side" | "wide";
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser traps the focus, and gives it back. */
export function Dialog({ title, shape = "small", onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className={shape} closedby="any" aria-labelledby={titleId} onClose={onClose}>
      <div className="spread">
        <h2 id={titleId}>{title}</h2>
        <button type="button" className="quiet" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </div>
      {children}
    </dialog>
  );
}
