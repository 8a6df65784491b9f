import { z } from "zod";
import type { Image } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { openBrowser } from "../workspace/browser/browser.ts";
import { browserRefusal } from "../workspace/browser/engines.ts";
import { type RenderedMockup, renderMockupIn } from "../workspace/browser/mockup.ts";
import type { TeamContext } from "./teams/types.ts";

export const Html = z.string().min(1).describe("One whole page, with inline CSS and no scripts.");

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'";

export interface RenderedPage {
  /** Attachment names. */
  mockup: string;
  screenshots: string[];
  /** What code measured in Chromium. Undefined when there is none to render in. */
  faults?: string[];
}

/** The policy travels in the file, so a mockup that is saved and opened by itself still loads and runs nothing. */
export function withoutNetwork(html: string): string {
  // A policy does not cover refreshes or connection hints.
  const inert = html.replace(/http-equiv/gi, "data-equiv").replace(/<(link|base|iframe)\b/gi, "<meta data-$1");
  return `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}">${inert}`;
}

/**
 * Renders pages in Chromium, and keeps each by its name, with its screenshots, under `mockups/`. Pages that this turn
 * has rendered already are not rendered again, and keep their first names.
 */
export function renderPages(context: TeamContext, pages: Record<string, string>): Promise<RenderedPage[]> {
  const { run, settings, version } = context;
  const work = async (step: Run): Promise<RenderedPage[]> => {
    const browser = (await browserRefusal(settings)) ? undefined : await openBrowser(settings);
    const show = async ([name, html]: [string, string]): Promise<RenderedPage> => {
      const page = withoutNetwork(html);
      return keep(step, `mockups/${version}/${name}`, page, browser && (await renderMockupIn(browser, page)));
    };
    return Promise.all(Object.entries(pages).map(show)).finally(browser?.close);
  };
  return run.step("render", work, { kind: "tool", input: Object.values(pages) });
}

function keep(run: Run, path: string, page: string, rendered?: RenderedMockup): RenderedPage {
  const mockup = `${path}.html`;
  run.attach({ name: mockup, mediaType: "text/html", content: Buffer.from(page) });
  const screenshots = (rendered?.screenshots ?? []).map(({ viewport, png }) => {
    const name = `${path}-${viewport}.png`;
    run.attach({ name, mediaType: "image/png", content: png });
    return name;
  });
  run.emit("mockup", `Mockup ${mockup}`, { mockup, screenshots });
  return { mockup, screenshots, faults: rendered && faultsIn(rendered) };
}

/** A snapshot gives a name in quotation marks, and text after a colon. */
const isBlank = (snapshot: string): boolean => !/"|: \S/.test(snapshot);

function faultsIn({ axe, screenshots, snapshot }: RenderedMockup): string[] {
  const serious = axe.filter(({ impact }) => impact === "serious" || impact === "critical");
  return [
    // A blank page would pass every other measurement.
    ...(isBlank(snapshot) ? ["The page is blank."] : []),
    ...serious.map(({ rule, help, elements }) => `axe, ${rule}: ${help}. At ${JSON.stringify(elements)}`),
    ...screenshots.flatMap(({ viewport, overflow }) =>
      overflow ? [`The page overflows at ${viewport} size: ${JSON.stringify(overflow)}`] : [],
    ),
  ];
}

export async function imagesOf(run: Run, { screenshots }: RenderedPage): Promise<Image[]> {
  const files = await Promise.all(screenshots.map((name) => run.attachment(name)));
  return files.flatMap((file) =>
    file ? [{ mediaType: file.mediaType, base64: Buffer.from(file.content).toString("base64") }] : [],
  );
}
