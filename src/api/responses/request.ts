// A request in OpenAI's shape, as a request for research.
import { z } from "zod";
import { UsageError } from "../../errors.ts";
import type { Depth } from "../../research/input.ts";
import { budgetSchema, type ResearchRequest } from "../../service/requests.ts";
import type { RunService } from "../../service/runs.ts";
import { describeIssues } from "../../service/validation.ts";
import type { Settings } from "../../settings.ts";
import { base64File } from "../schemas.ts";
import { type ServerScope, sourcesWithin } from "../scope.ts";
import { runIdOf } from "./response.ts";

const DEPTHS = { conductor: "standard", "conductor-quick": "quick", "conductor-deep": "deep" } satisfies Record<
  string,
  Depth
>;
const MODELS = Object.keys(DEPTHS) as (keyof typeof DEPTHS)[];
const MOST_FILES = 200;
const MOST_ITEMS = 1000;

const unsupported = (why: string) => z.null({ error: why }).optional();

const TextPart = z.object({ type: z.enum(["input_text", "output_text"]), text: z.string() });
const FilePart = z.object({
  type: z.literal("input_file"),
  filename: z.string(),
  file_data: z
    .string({ error: "Send the file itself, in base64." })
    .transform((data) => data.replace(/^data:[^,]{0,200},/, ""))
    .pipe(base64File),
});
const Part = z.discriminatedUnion("type", [TextPart, FilePart], { error: "Only text and files can be read." });
const asParts = (content: unknown) => (typeof content === "string" ? [{ type: "input_text", text: content }] : content);
const Message = z.object({
  role: z.enum(["user", "assistant", "system", "developer"]),
  content: z.preprocess(asParts, z.array(Part).max(MOST_ITEMS)),
});
const asMessages = (input: unknown) => (typeof input === "string" ? [{ role: "user", content: input }] : input);

const Tool = z.object({
  type: z
    .string()
    .regex(
      /^(web_search|file_search$|code_interpreter$)/,
      "Conductor searches the web and documents, and calls no tools.",
    ),
  filters: unsupported("Conductor cannot apply search filters."),
  external_web_access: z.literal(true, { error: "Conductor has no cached copy of the web." }).nullish(),
});

/** Other fields only tune a model, so they are let pass. These would change what the caller gets, or what is kept. */
const CreateBody = z.object({
  model: z.enum(MODELS, { error: `Name one of ${MODELS.join(", ")}.` }),
  input: z.preprocess(asMessages, z.array(Message).max(MOST_ITEMS)),
  instructions: z.string().nullish(),
  background: z.boolean().nullish(),
  stream: z.boolean().nullish(),
  tools: z.array(Tool).max(MOST_ITEMS).nullish(),
  previous_response_id: z.string().nullish(),
  metadata: z.record(z.string(), z.string()).nullish(),
  budget: budgetSchema.optional(),
  max_output_tokens: z.int().min(1).nullish(),
  max_tool_calls: unsupported("Conductor cannot count tool calls. Use conductor-quick, max_output_tokens or budget."),
  tool_choice: z
    .unknown()
    .refine((choice) => choice !== "none", "Research always searches.")
    .optional(),
  store: z.literal(true, { error: "Every run is stored. Delete the response when you are done." }).nullish(),
  text: z
    .object({ format: z.object({ type: z.literal("text", { error: "A report is Markdown text." }) }).nullish() })
    .nullish(),
  conversation: unsupported("Use previous_response_id."),
  prompt: unsupported("Stored prompts are not available. Send the text as input."),
});
type CreateBody = z.infer<typeof CreateBody>;

/** A `UsageError` that knows the field at fault. */
export class BadParameter extends UsageError {
  constructor(
    message: string,
    readonly param: string | null,
  ) {
    super(message);
  }
}

export function parseBody(json: unknown): CreateBody {
  const { data, error } = CreateBody.safeParse(json);
  if (data) return data;
  throw new BadParameter(describeIssues(error), error.issues[0]?.path.join(".") || null);
}

export async function researchRequestOf(
  body: CreateBody,
  scope: ServerScope,
  service: RunService,
): Promise<ResearchRequest> {
  const uploads = body.input
    .flatMap(({ content }) => content.filter((part) => part.type === "input_file"))
    .map(({ filename, file_data }) => ({ name: filename, content: Buffer.from(file_data, "base64") }));
  if (uploads.length > MOST_FILES) throw new BadParameter(`Send at most ${MOST_FILES} files.`, "input");
  const followUp = body.previous_response_id ? runIdOf(body.previous_response_id) : undefined;
  const earlier = followUp ? (await service.get(followUp)).inputs : undefined;
  const search = searchOf(body, scope, service.settings(), uploads.length > 0);
  // A follow-up keeps its run's choice about the web, unless it names tools or brings files.
  const chooses = Boolean(body.tools?.length) || uploads.length > 0;
  const sources = earlier
    ? await sourcesWithin(scope, { search: chooses ? (search ?? "none") : undefined }, earlier)
    : { docs: scope.docs, search };
  return {
    topic: topicOf(body),
    depth: DEPTHS[body.model],
    followUp,
    ...sources,
    uploads,
    budget: body.budget,
    // A run's cap counts the tokens that it reads too, so its output stays within the limit.
    ceiling: { tokens: body.max_output_tokens || undefined },
  };
}

/** The conversation comes first, since it holds the question, and then the instructions. */
function topicOf({ input, instructions }: CreateBody): string {
  const textsBy = (...roles: string[]) =>
    input
      .filter(({ role }) => roles.includes(role))
      .flatMap(({ content }) => content.flatMap((part) => ("text" in part ? part.text.trim() : [])));
  if (!textsBy("user").some(Boolean)) throw new BadParameter("input holds no question from a user.", "input");
  return [...textsBy("user", "assistant"), instructions, ...textsBy("system", "developer")]
    .filter(Boolean)
    .join("\n\n");
}

/** Undefined leaves it to the service, which keeps a run with documents off the web. */
function searchOf(
  { tools }: CreateBody,
  scope: ServerScope,
  settings: Settings,
  hasUploads: boolean,
): string | undefined {
  const names = (prefix: string) => tools?.some(({ type }) => type.startsWith(prefix));
  const hasDocs = scope.docs.length > 0;
  if (names("file_search") && !hasDocs) {
    throw new BadParameter("file_search reads the server's --docs, and this server has none.", "tools");
  }
  if (names("web_search")) return scope.search ?? (hasDocs ? undefined : (settings.CONDUCTOR_SEARCH ?? "web"));
  return hasUploads || names("file_search") ? undefined : scope.search;
}
