import { setMaxListeners } from "node:events";
import type { LangGraphRunnableConfig } from "@langchain/langgraph/web";
import { BudgetStop, Interruption, Suspended } from "./interruptions.ts";
import type { Run } from "./types.ts";

/** With any of these set, LangGraph uploads every state to LangSmith, even with no key and no callbacks. */
const TRACING_SWITCHES = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"];

/** Workflows bound their own loops, and budgets bound the rest. LangGraph's default of 25 would end them early. */
const MAX_SUPERSTEPS = 10_000;

/** What `runGraph` hands to every node, in subgraphs too. */
interface Scope<Context> {
  run: Run;
  context: Context;
  running: Set<Promise<unknown>>;
  failures: unknown[];
  onState?(state: unknown): void;
}

interface NodeOptions<State> {
  /** Tells apart the visits to a node that runs more than once, such as by round and question. Never call order. */
  key?(state: State): string | number;
  /** What the result depends on. Default: all the state that the node is given. */
  input?(state: State): unknown;
}

/** Makes `work` a LangGraph node whose update, which must be JSON, is committed as a step before the graph moves on. */
export function node<State, Context, Update>(
  name: string,
  work: (run: Run, state: State, context: Context) => Promise<Update> | Update,
  { key, input = (state) => state }: NodeOptions<State> = {},
): (state: State, config: LangGraphRunnableConfig) => Promise<Update> {
  return async (state, config) => {
    const { run, context, running, failures, onState } = (config.configurable as { scope: Scope<Context> }).scope;
    onState?.(state);
    // LangGraph stops the graph in which a node failed, but not a subgraph that runs beside it.
    if (failures.length > 0) throw failures[0];
    const step = run.step(key ? `${name}-${key(state)}` : name, (inner) => work(inner, state, context), {
      kind: "node",
      label: name,
      input: input(state),
    });
    allowManyBranches(config);
    running.add(step);
    try {
      return await step;
    } catch (error) {
      failures.push(error);
      throw error;
    } finally {
      running.delete(step);
    }
  };
}

/** What `runGraph` was given, for an edge that needs it. */
export function contextOf<Context>(config: LangGraphRunnableConfig): Context {
  return (config.configurable as { scope: Scope<Context> }).scope.context;
}

/** Each parallel branch listens to LangGraph's signal, and Node warns from the eleventh listener. */
function allowManyBranches({ signal }: LangGraphRunnableConfig): void {
  if (signal) setMaxListeners(0, signal);
}

interface Invokable<Input, State> {
  invoke(input: Input, config: { recursionLimit: number; configurable: Record<string, unknown> }): Promise<State>;
}

/** Makes a compiled graph a node of another. It takes only the scope from its parent, which is enough to stop it. */
export function subgraph<Input, State>(graph: Invokable<Input, State>) {
  return (input: Input, config: LangGraphRunnableConfig): Promise<State> => {
    allowManyBranches(config);
    return graph.invoke(input, { recursionLimit: MAX_SUPERSTEPS, configurable: { scope: config.configurable?.scope } });
  };
}

/** Runs a compiled graph to its end. `context` reaches every node, and is never stored. `onState` sees what each node is given. */
export async function runGraph<Input, State, Context>(
  graph: Invokable<Input, State>,
  input: NoInfer<Input>,
  run: Run,
  context: Context,
  onState?: (state: NoInfer<State>) => void,
): Promise<State> {
  for (const name of TRACING_SWITCHES) delete process.env[name];
  const scope: Scope<Context> = { run, context, running: new Set(), failures: [], onState };
  try {
    return await graph.invoke(input, { recursionLimit: MAX_SUPERSTEPS, configurable: { scope } });
  } catch (error) {
    // LangGraph rejects at the first failure and leaves its siblings running. Their paid calls must still commit.
    while (scope.running.size > 0) await Promise.allSettled(scope.running);
    throw scope.failures.toSorted((a, b) => gravity(b) - gravity(a))[0] ?? error;
  }
}

/** Of several branches' failures, the one that decides the run's fate. */
function gravity(error: unknown): number {
  if (error instanceof Suspended) return 0;
  if (error instanceof BudgetStop) return 1;
  return error instanceof Interruption ? 3 : 2;
}

export interface GraphShape {
  /** `__start__` and `__end__` included. A subgraph's nodes stand in its place. */
  nodes: string[];
  edges: { from: string; to: string; conditional: boolean }[];
}

interface Drawable {
  getGraphAsync(options: { xray: boolean }): Promise<{
    nodes: Record<string, unknown>;
    edges: { source: string; target: string; conditional?: boolean }[];
  }>;
}

/** The graph as it was compiled, for diagrams. */
export async function describeGraph(graph: Drawable): Promise<GraphShape> {
  const { nodes, edges } = await graph.getGraphAsync({ xray: true });
  const ownName = (id: string): string => id.slice(id.lastIndexOf(":") + 1);
  return {
    nodes: Object.keys(nodes).map(ownName),
    edges: edges.map(({ source, target, conditional = false }) => ({
      from: ownName(source),
      to: ownName(target),
      conditional,
    })),
  };
}
