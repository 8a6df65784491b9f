// Lays a small graph out from top to bottom, with its longest path as a spine on the left.
export interface DiagramLink {
  from: string;
  to: string;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Grid {
  width: number;
  height: number;
  columnGap: number;
  rowGap: number;
}

/** Room on the left for the edges that bow round the spine. */
const MARGIN = 34;
const PADDING = 4;
const CORNER = 24;

/** The first node is where the graph starts. */
export function layOut(
  nodes: string[],
  links: DiagramLink[],
  grid: Grid,
): { boxes: Map<string, Box>; width: number; height: number } {
  const forward = withoutLoops(nodes, links);
  const next = (node: string) => forward.filter(({ from }) => from === node).map(({ to }) => to);
  // A node that only hands back to the one before it sits beside that one.
  const isDetour = (node: string) => next(node).length === 0 && links.some(({ from }) => from === node);
  const rowOf = remembering((node): number =>
    Math.max(0, ...forward.filter(({ to }) => to === node).map(({ from }) => rowOf(from) + (isDetour(node) ? 0 : 1))),
  );
  const stepsLeft = remembering((node): number => Math.max(0, ...next(node).map((to) => stepsLeft(to) + 1)));

  const boxes = new Map<string, Box>();
  const filled: number[] = [];
  for (const node of nodes.toSorted((a, b) => stepsLeft(b) - stepsLeft(a))) {
    const row = rowOf(node);
    const column = filled[row] ?? 0;
    filled[row] = column + 1;
    const { width, height, columnGap, rowGap } = grid;
    boxes.set(node, { x: MARGIN + column * (width + columnGap), y: PADDING + row * (height + rowGap), width, height });
  }
  const right = Math.max(0, ...[...boxes.values()].map(({ x, width }) => x + width));
  const bottom = Math.max(0, ...[...boxes.values()].map(({ y, height }) => y + height));
  return { boxes, width: right + PADDING, height: bottom + PADDING };
}

/** Leaves out each link that leads back to a node on the way to it. */
function withoutLoops(nodes: string[], links: DiagramLink[]): DiagramLink[] {
  const seen = new Set<string>();
  const visit = (node: string, way: string[]): DiagramLink[] => {
    if (seen.has(node)) return [];
    seen.add(node);
    const onward = links.filter(({ from, to }) => from === node && to !== node && !way.includes(to));
    return onward.flatMap((link) => [link, ...visit(link.to, [...way, node])]);
  };
  return nodes.flatMap((node) => visit(node, []));
}

/** Leaves out each link that a longer way makes needless. Links both ways between two nodes stay. */
export function withoutShortcuts<Kept extends DiagramLink>(links: Kept[]): Kept[] {
  const oneWay = links.filter((link) => !links.some(({ from, to }) => from === link.to && to === link.from));
  return links.filter((link) => {
    const reached = new Set([link.from]);
    for (const node of reached) {
      for (const other of oneWay) if (other !== link && other.from === node) reached.add(other.to);
    }
    return !reached.has(link.to);
  });
}

function remembering(compute: (node: string) => number): (node: string) => number {
  const known = new Map<string, number>();
  return (node) => {
    const value = known.get(node) ?? compute(node);
    known.set(node, value);
    return value;
  };
}

/** An SVG path between two boxes, and the point on it where a label fits. */
export function route(from: Box, to: Box): { path: string; x: number; y: number } {
  const [fromX, toX] = [from.x + from.width / 2, to.x + to.width / 2];
  const [fromY, toY] = [from.y + from.height / 2, to.y + to.height / 2];
  const gap = Math.abs(to.y - from.y) - from.height;
  const isNextRow = to.y > from.y && gap < from.height * 1.5;

  if (from.y === to.y) {
    const [start, end, y] =
      from.x < to.x ? [from.x + from.width, to.x, fromY - 7] : [from.x, to.x + to.width, fromY + 7];
    return { path: `M${start} ${y}H${end}`, x: (start + end) / 2, y };
  }
  if (isNextRow) {
    const lean = Math.sign(toX - fromX) * from.width * 0.3;
    const [start, end, y] = [fromX + lean, toX - lean, to.y - gap / 2];
    return { path: `M${start} ${to.y - gap}C${start} ${y} ${end} ${y} ${end} ${to.y}`, x: (start + end) / 2, y };
  }
  if (from.x > to.x) {
    const [start, end] = [from.y < to.y ? from.y + from.height : from.y, to.x + to.width];
    const turn = Math.sign(toY - start) * CORNER;
    return {
      path: `M${fromX} ${start}V${toY - turn}q0 ${turn} ${-CORNER} ${turn}H${end}`,
      x: fromX,
      y: (start + toY) / 2,
    };
  }
  const bow = from.x - MARGIN;
  const shift = Math.sign(toY - fromY) * 7;
  const path = `M${from.x} ${fromY + shift}C${bow} ${fromY + shift} ${bow} ${toY - shift} ${to.x} ${toY - shift}`;
  return { path, x: from.x + 8, y: Math.max(from.y, to.y) - Math.min(gap, from.height * 0.8) / 2 };
}
