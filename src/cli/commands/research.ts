import { type Command, Option } from "commander";
import type { Depth } from "../../research/input.ts";
import { collect, limitsOf, type RunFlags, wholeNumber, withRunOptions } from "../options.ts";
import { withRun } from "../session.ts";

interface ResearchFlags extends RunFlags {
  docs?: string[];
  search?: string;
  depth?: Depth;
  words?: number;
  language?: string;
  audience?: string;
  reviewPlan?: boolean;
  followUp?: string;
  since?: string;
  until?: string;
  prefer?: string[];
  exclude?: string[];
}

export function addResearchCommand(program: Command): void {
  const command = program
    .command("research")
    .description("turn a topic into a cited report")
    .argument("<topic>", "a question or subject, in quotes")
    .option("--docs <path>", "a file or folder to read; repeatable. Without --search, nothing else is used", collect)
    .option("--search <list>", "web, or any of searxng, tavily, brave, duckduckgo, wikipedia, arxiv, openalex")
    .addOption(
      new Option("--depth <depth>", "how far to go (default: standard)").choices(["quick", "standard", "deep"]),
    )
    .option("-o, --output <file>", "write the report as .md, .json, .html, .docx or .pdf")
    .option("--words <count>", "the length to aim for", wholeNumber(50, 10_000))
    .option("--language <name>", "the report's language (default: the topic's)")
    .option("--audience <text>", "who will read it")
    .option("--review-plan", "approve or edit the questions before any search")
    .option("--follow-up <id>", "ask more, or revise a finished run's report, with its sources, depth and budget")
    .option("--since <date>", "only web sources from this day on, as YYYY-MM-DD")
    .option("--until <date>", "only web sources up to this day")
    .option("--prefer <domain>", "rank this site higher; repeatable", collect)
    .option("--exclude <name>", "never use this site, file or folder; repeatable", collect);

  withRunOptions(command).action((topic: string, flags: ResearchFlags) => {
    const { since: from, until: to } = flags;
    const request = { ...flags, ...limitsOf(flags), topic, dateRange: from || to ? { from, to } : undefined };
    return withRun(flags, (service, placement) => service.research(request, placement));
  });
}
