import { keepPreviousData, useQuery } from "@tanstack/react-query";
import ELK, { type ElkNode, type ElkPoint } from "elkjs/lib/elk-api";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";
import { useMemo } from "react";
import type { Card, Scene } from "./scene";
import { sketch } from "./sketch";

export interface Box extends ElkPoint {
  width: number;
  height: number;
}

export interface Layout {
  bounds: Box;
  boxes: Map<string, Box>;
  lines: Map<string, ElkPoint[]>;
}

declare const trustedTypes:
  | {
      createPolicy(
        name: string,
        rules: { createScriptURL(): string },
      ): { createScriptURL(url: string): string };
    }
  | undefined;

// The content security policy lets a script be started only through a policy of this name.
const trustedUrl =
  typeof trustedTypes === "undefined"
    ? workerUrl
    : trustedTypes
        .createPolicy("layout-worker", { createScriptURL: () => workerUrl })
        .createScriptURL("");

let elk: InstanceType<typeof ELK> | undefined;

const GAPS = { node: 22, layer: 104 };
const NARROW_GAPS = { node: 22, layer: 36 };

// As graph.css draws a card.
const sizeOf = (card: Card) => ({ width: 224, height: 88 + 21 * card.fields.length });

async function arrange(graph: ElkNode): Promise<Layout> {
  elk ??= new ELK({ workerFactory: () => new Worker(trustedUrl), algorithms: ["layered"] });
  const placed = await elk.layout(graph);
  const boxOf = ({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>) => ({
    x,
    y,
    width,
    height,
  });
  const lines = placed.edges?.map(({ id, sections = [] }) => {
    const points = sections.flatMap((s) => [s.startPoint, ...(s.bendPoints ?? []), s.endPoint]);
    return [id, points] as const;
  });
  return {
    bounds: boxOf(placed),
    boxes: new Map(placed.children?.map((child) => [child.id, boxOf(child)])),
    lines: new Map(lines),
  };
}

/** It is worked out again only when the shape of the scene changes, and not with its values. */
export function useLayout(scene: Scene, narrow: boolean, enabled: boolean): Layout | undefined {
  const gaps = narrow ? NARROW_GAPS : GAPS;
  const shape = JSON.stringify({
    id: "graph",
    layoutOptions: {
      "elk.algorithm": "layered",
      "elk.direction": narrow ? "UP" : "RIGHT",
      "elk.spacing.nodeNode": `${gaps.node}`,
      "elk.spacing.componentComponent": "32",
      "elk.spacing.nodeSelfLoop": "24",
      "elk.layered.spacing.nodeNodeBetweenLayers": `${gaps.layer}`,
      "elk.layered.spacing.edgeNodeBetweenLayers": `${gaps.layer / 2}`,
      // The most compact, which keeps the cards large.
      "elk.layered.nodePlacement.strategy": "SIMPLE",
      // Cards then keep their order when others join them.
      "elk.layered.considerModelOrder.strategy": "NODES_AND_EDGES",
    },
    children: scene.cards.map((card) => ({ id: card.key, ...sizeOf(card) })),
    edges: scene.arrows.map(({ id, from, to }) => ({ id, sources: [from], targets: [to] })),
  } satisfies ElkNode);
  const { data } = useQuery({
    queryKey: ["layout", shape],
    queryFn: () => arrange(JSON.parse(shape) as ElkNode),
    enabled,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 10_000,
  });
  return useMemo(
    () => data ?? (enabled ? sketch(JSON.parse(shape) as ElkNode, narrow, gaps) : undefined),
    [data, enabled, shape, narrow, gaps],
  );
}
