import type { Image } from "../../../agents/types.ts";
import { rethrowInterruption } from "../../../engine/interruptions.ts";
import { firstLine } from "../../../workspace/browser/browser.ts";
import { browserRefusal } from "../../../workspace/browser/engines.ts";
import { screenshot } from "../../../workspace/browser/measure.ts";
import { startsApp } from "../../../workspace/recipe/parts.ts";
import { loadRecipe } from "../../../workspace/recipe/saved.ts";
import { withAppUnderTest } from "../../checks/app-under-test.ts";
import { crawl, type Stop } from "../../checks/crawl.ts";
import { hasProject } from "../../recipe/proof.ts";
import { approvedRecipe } from "../../recipe/recipe.ts";
import type { TeamContext } from "../types.ts";

const MOST_PAGES = 3;

/** Screenshots of the app as it runs today, and a sentence that names them. None where there is no app to start. */
export async function photographApp(context: TeamContext): Promise<{ caption: string; images: Image[] }> {
  const { run, input, settings, workspace } = context;
  const canLook = await run.step("can-look", async () => {
    // Alone, Design does not set a repository up.
    const hasRecipe = !("team" in input) || (await loadRecipe(input.repo, settings));
    return Boolean(hasRecipe && (await hasProject(workspace)) && !(await browserRefusal(settings)));
  });
  const recipe = canLook ? (await approvedRecipe(context)).recipe : undefined;
  if (!recipe || !startsApp(recipe)) return { caption: "", images: [] };

  const pages = await run.step("screenshots", async (step) => {
    const pages: { path: string; name: string; isStyled: boolean }[] = [];
    async function inspect({ visit: { path }, tab, isOpen }: Stop): Promise<void> {
      if (!isOpen || pages.length === MOST_PAGES) return;
      const name = `design/${context.version}/app-${pages.length + 1}.png`;
      step.attach({ name, mediaType: "image/png", content: await screenshot(tab.page) });
      pages.push({ path, name, isStyled: ![...tab.traffic.missing.values()].includes("stylesheet") });
    }
    const subject = {
      commit: workspace.tree,
      base: null,
      surface: "web" as const,
      routes: recipe.sample ? [recipe.sample.path] : [],
    };
    await withAppUnderTest({ subject, workspace, settings, signal: step.signal }, (app) =>
      app.withSession((session) => crawl(step, session, subject, { mostVisits: MOST_PAGES, wholeApp: true, inspect })),
    ).catch((error: unknown) => {
      rethrowInterruption(error);
      step.signal.throwIfAborted();
      step.warn(`Design could not look at the running app. ${firstLine(error)}`);
    });
    return pages;
  });
  const files = await Promise.all(pages.map(({ name }) => run.attachment(name)));
  const names = pages.map(({ path, isStyled }) => (isStyled ? path : `${path} (a stylesheet did not load)`));
  return {
    caption: pages.length > 0 ? `The images show the app as it runs today: ${names.join(", ")}.` : "",
    images: files.flatMap((file) =>
      file ? { mediaType: file.mediaType, base64: Buffer.from(file.content).toString("base64") } : [],
    ),
  };
}
