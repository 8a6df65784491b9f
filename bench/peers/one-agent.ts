// One agent with a search and a page reader, which checks nothing. Its turns are those of `conductor eval`'s baseline.
import { parseHTML } from "linkedom";
import type { World } from "../world/world.ts";

/** A shell's output is cut, and an agent does not wait long for a page. */
const [PAGE_CHARACTERS, PAGE_WAIT_MS] = [3000, 3000];

interface Call {
  id: string;
  function: { name: string; arguments: string };
}

export async function oneAgentReport({ url }: World, topic: string): Promise<string> {
  const messages: object[] = [{ role: "user", content: `You are one agent. Write a cited report: ${topic}` }];
  for (;;) {
    const body = JSON.stringify({ model: "simulated", messages });
    const { choices } = await (await fetch(`${url}/v1/chat/completions`, { method: "POST", body })).json();
    const { message } = choices[0];
    if (!message.tool_calls) return message.content;
    const answer = async (call: Call) => ({ role: "tool", tool_call_id: call.id, content: await use(call, url) });
    messages.push(message, ...(await Promise.all(message.tool_calls.map(answer))));
  }
}

async function use({ function: tool }: Call, world: string): Promise<string> {
  const { query, urls } = JSON.parse(tool.arguments) as { query: string; urls: string[] };
  if (tool.name === "search") return (await fetch(`${world}/search?q=${encodeURIComponent(query)}`)).text();
  const read = async (url: string) => {
    const page = await fetch(url, { signal: AbortSignal.timeout(PAGE_WAIT_MS) });
    const paragraphs = [...parseHTML(await page.text()).document.querySelectorAll("p")];
    return paragraphs
      .map(({ textContent }) => textContent)
      .join("\n")
      .slice(0, PAGE_CHARACTERS);
  };
  return (await Promise.all(urls.map((url) => read(url).catch(String)))).join("\n\n");
}
