import { useLayoutEffect, useState } from "react";

const STORED_AS = "conductor.theme";

/** The page follows the system until this is pressed, and again once the choice matches the system's. */
export function ThemeButton() {
  const [chosen, setChosen] = useState(() => localStorage.getItem(STORED_AS) ?? "");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen;
    localStorage.setItem(STORED_AS, chosen);
  }, [chosen]);

  function flip(): void {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (chosen || system) === "dark" ? "light" : "dark";
    setChosen(next === system ? "" : next);
  }

  return (
    <button type="button" className="quiet" aria-label="Switch between light and dark" onClick={flip}>
      <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" strokeWidth="1.3" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}
