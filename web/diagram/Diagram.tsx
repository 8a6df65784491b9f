import type { ReactNode } from "react";
import { type Box, type DiagramLink, type Grid, layOut, route } from "./layout.ts";

const EDGE_STATES = ["idle", "taken", "back"] as const;

export interface Edge extends DiagramLink {
  state: (typeof EDGE_STATES)[number];
  label?: string;
}

export interface Node {
  id: string;
  state: "idle" | "working" | "waiting" | "done" | "failed";
  /** The node in words, for those who cannot see it. */
  description: string;
  /** Drawn with the box's top left corner as its origin. */
  content: ReactNode;
}

interface DiagramProps {
  nodes: Node[];
  edges: Edge[];
  /** The links that decide where the nodes stand, so that an edge which appears later moves nothing. */
  skeleton: DiagramLink[];
  grid: Grid;
}

export function Diagram({ nodes, edges, skeleton, grid }: DiagramProps) {
  const ids = nodes.map(({ id }) => id);
  const { boxes, width, height } = layOut(ids, skeleton, grid);
  const boxOf = (id: string) => boxes.get(id) as Box;
  const drawn = edges
    .filter(({ from, to }) => boxes.has(from) && boxes.has(to))
    .map((edge) => ({
      ...edge,
      ...route(boxOf(edge.from), boxOf(edge.to)),
      key: `${edge.from} ${edge.to} ${edge.state}`,
    }));
  return (
    <svg
      className="diagram"
      viewBox={`0 0 ${width} ${height}`}
      width={width}
      role="img"
      aria-label={nodes.map((node) => node.description).join(". ")}
    >
      {EDGE_STATES.map((state) => (
        <marker
          key={state}
          id={`arrow-${state}`}
          refX="6"
          refY="3.5"
          markerWidth="7"
          markerHeight="7"
          orient="auto"
          markerUnits="userSpaceOnUse"
        >
          <path className={`arrow ${state}`} d="M0 0 7 3.5 0 7z" />
        </marker>
      ))}
      {drawn.map(({ key, state, path }) => (
        <path key={key} className={`edge ${state}`} d={path} markerEnd={`url(#arrow-${state})`} />
      ))}
      {nodes.map(({ id, state, content }) => (
        <g key={id} className={`node ${state}`} transform={`translate(${boxOf(id).x} ${boxOf(id).y})`}>
          <rect width={grid.width} height={grid.height} rx="9" />
          {content}
        </g>
      ))}
      {drawn.map(({ key, state, label, x, y }) => (
        <text key={key} className={`edge-label ${state}`} x={x} y={y}>
          {label}
        </text>
      ))}
    </svg>
  );
}
