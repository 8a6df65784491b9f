// Research with your own AI SDK model and your own search service.
// MODEL_URL=http://localhost:8080/v1 WIKI_URL=https://wiki.example.com node examples/library/own-parts.js "A topic"
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { openConductor, registerModel, registerSearch } from "conductor-agents";

const { MODEL_URL, WIKI_URL } = process.env;

const server = createOpenAICompatible({ name: "mine", baseURL: MODEL_URL, supportsStructuredOutputs: true });
const model = registerModel(server("my-model"), { input: 0.5, output: 2 });

const search = registerSearch({
  name: "wiki",
  async search(query, { signal }) {
    const reply = await fetch(`${WIKI_URL}/search?${new URLSearchParams({ query })}`, { signal });
    if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
    const pages = await reply.json();
    return pages.map(({ path, title }) => ({ url: WIKI_URL + path, title }));
  },
});

// Pages on a private network are opened only if their host is listed.
const conductor = await openConductor({ settings: { CONDUCTOR_ALLOW_HOSTS: new URL(WIKI_URL).host } });
try {
  const run = await conductor.research({ topic: process.argv[2], model, search, depth: "quick" });
  const { final_report, usage } = await run.result();
  console.log(final_report);
  console.error(`It cost $${usage.cost_usd}.`);
} finally {
  await conductor.close();
}
