import { describeLoad } from "../../../workspace/browser/load.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { loadSymptom } from "../../checks/expectations.ts";
import type { Step } from "../../checks/steps.ts";
import type { Severity } from "../../documents.ts";
import type { Survey, SurveyedPage } from "./survey.ts";

// What code measured becomes suspicions directly. No model can drop one.

const AXE_SEVERITY = { critical: "high", serious: "high", moderate: "medium", minor: "low" } as const;

function onPage({ entry }: Survey, page: SurveyedPage, ...steps: Step[]): Suspicion["replay"] {
  return { steps: [...entry, ...page.steps, ...steps] };
}

/** Tells whether a problem is met for the first time. A shared header's fault belongs to the first page that shows it. */
function firstSightings(): (problem: string) => boolean {
  const seen = new Set<string>();
  return (problem) => {
    const isNew = !seen.has(problem);
    seen.add(problem);
    return isNew;
  };
}

export function axeSuspicions(survey: Survey): Suspicion[] {
  const isNew = firstSightings();
  return survey.pages.flatMap((page) =>
    page.axe
      .filter(({ rule, elements }) => elements.filter(({ html }) => isNew(`${rule} ${html}`)).length > 0)
      .map(({ rule, impact, help, elements }) => ({
        title: `${help} (${page.path})`,
        severity: AXE_SEVERITY[impact],
        detail: `The axe rule ${rule} fails on ${elements.map(({ html }) => `\`${html}\``).join(", ")}.`,
        replay: onPage(survey, page, { do: "expect_clean", of: "axe", matching: rule }),
      })),
  );
}

export function overflowSuspicions(survey: Survey): Suspicion[] {
  const isNew = firstSightings();
  return survey.pages.flatMap((page): Suspicion[] => {
    const size = (["phone", "tablet", "desktop"] as const).find((viewport) => page.overflow[viewport]);
    const overflow = size && page.overflow[size];
    if (!size || !overflow || !isNew(JSON.stringify(overflow))) return [];
    return [
      {
        title: `${page.path} scrolls sideways on a ${size}`,
        severity: overflow.pixels > 16 ? "high" : "medium",
        detail: "Part of the page lies beyond the edge of the screen.",
        replay: onPage(survey, page, { do: "viewport", size }, { do: "expect_clean", of: "overflow" }),
      },
    ];
  });
}

export function errorSuspicions(survey: Survey): Suspicion[] {
  const isNew = firstSightings();
  return survey.pages.flatMap((page) => {
    const suspicion = (of: "console" | "requests", text: string, severity: Severity, detail: string): Suspicion => ({
      title: `${page.path}: ${text.slice(0, 120)}`,
      severity,
      detail,
      replay: onPage(survey, page, { do: "expect_clean", of, matching: text.slice(0, 60) }),
    });
    // A script from another site cannot load here, and the errors that follow are no fault of the app's.
    const offline =
      page.blocked.length > 0 ? ` The page could not fetch ${page.blocked[0]}, which may be the cause.` : "";
    const errors = page.consoleErrors.filter(isNew).map((text) => {
      const severity = text.startsWith("Uncaught") && !offline ? "high" : "medium";
      return suspicion("console", text, severity, `The console shows an error as the page loads.${offline}`);
    });
    const failures = page.failedRequests.filter(isNew).map((text) => {
      return suspicion(
        "requests",
        text,
        /^(404|5\d\d) /.test(text) ? "high" : "medium",
        "A request fails as the page loads.",
      );
    });
    return [...errors.slice(0, 3), ...failures.slice(0, 3)];
  });
}

export function loadSuspicions({ entry, loads = [] }: Survey): Suspicion[] {
  return loads.flatMap(({ path, result }): Suspicion[] => {
    const symptom = loadSymptom(result);
    if (!symptom) return [];
    const steps: Step[] = [...entry, { do: "expect_load", path }];
    return [
      {
        title: `${symptom}: ${path}`,
        severity: "high",
        detail: `Measured ${describeLoad(result)}.`,
        replay: { steps },
      },
    ];
  });
}
