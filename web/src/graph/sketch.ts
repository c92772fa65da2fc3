// A rough layout that stands in until ELK has loaded, which takes longer than all the rest of the
// first view. For a tree the two are nearly alike.

import type { ElkNode, ElkPoint } from "elkjs/lib/elk-api";
import type { Box, Layout } from "./layout";

/** By each node's longest way along the arrows, the longest first. */
function layersOf({ children = [], edges = [] }: ElkNode) {
  const depths = new Map<string, number>();
  function depthOf(id: string): number {
    if (!depths.has(id)) {
      depths.set(id, -1); // An arrow that leads back here then adds nothing.
      const targets = edges.flatMap((edge) => (edge.sources[0] === id ? edge.targets : []));
      depths.set(id, 1 + Math.max(-1, ...targets.map(depthOf)));
    }
    return depths.get(id) ?? 0;
  }
  const layers: ElkNode[][] = [];
  for (const child of children) (layers[depthOf(child.id)] ??= []).push(child);
  return layers.reverse();
}

export function sketch(graph: ElkNode, upward: boolean, gaps: { node: number; layer: number }) {
  // It is worked out as if it ran to the right.
  const sizeOf = ({ width = 0, height = 0 }: ElkNode) =>
    upward ? { width: height, height: width } : { width, height };
  const heightOf = (layer: ElkNode[]) =>
    layer.reduce((sum, child) => sum + sizeOf(child).height + gaps.node, 0);
  const layers = layersOf(graph);
  const height = Math.max(...layers.map(heightOf));
  const boxes = new Map<string, Box>();
  let width = gaps.node / 2;
  for (const layer of layers) {
    let y = (height - heightOf(layer) + gaps.node) / 2;
    for (const child of layer) {
      boxes.set(child.id, { x: width, y, ...sizeOf(child) });
      y += sizeOf(child).height + gaps.node;
    }
    width += Math.max(...layer.map((child) => sizeOf(child).width)) + gaps.layer;
  }
  width += gaps.node / 2 - gaps.layer;

  const turn = ({ x, y }: ElkPoint) => (upward ? { x: y, y: width - x } : { x, y });
  const turnBox = (box: Box) =>
    upward
      ? { ...turn({ x: box.x + box.width, y: box.y }), width: box.height, height: box.width }
      : box;
  const lines = graph.edges?.map(({ id, sources, targets }) => {
    const [from, to] = [boxes.get(sources[0]!)!, boxes.get(targets[0]!)!];
    const start = { x: from.x + from.width, y: from.y + from.height / 2 };
    const end = { x: to.x, y: to.y + to.height / 2 };
    const x = end.x - gaps.layer / 2;
    return [id, [start, { x, y: start.y }, { x, y: end.y }, end].map(turn)] as const;
  });
  return {
    bounds: turnBox({ x: 0, y: 0, width, height }),
    boxes: new Map(graph.children?.map(({ id }) => [id, turnBox(boxes.get(id)!)])),
    lines: new Map(lines),
  } satisfies Layout;
}
