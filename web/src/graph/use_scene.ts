import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { refOf } from "../api/keys";
import { listNeighbours, useTypes } from "../api/reads";
import { useNodes } from "../live/nodes";
import { shownNodes, useRoute } from "../route";
import { type Arrow, buildScene } from "./scene";

export const MOST_SHOWN = 150;
const MOST_PROBES = 12;

/** Lists are paged by id, so this reads the page that starts at the arrow's own. */
async function isStaleAtTarget(arrow: Arrow) {
  const { id } = refOf(arrow.from);
  const letters = [...id];
  const last = letters.pop()?.codePointAt(0) ?? 0;
  const justBefore = letters.join("") + (last ? String.fromCodePoint(last - 1, 0x10ffff) : "");
  const page = await listNeighbours(arrow.to, arrow.reverse ?? "", 2, justBefore);
  return page.some((far) => far.to === id && far.stale);
}

/** What the URL shows, as it is now. */
export function useScene() {
  const route = useRoute();
  const types = useTypes();
  const keys = useMemo(() => shownNodes(route).slice(0, MOST_SHOWN), [route]);
  const nodes = useNodes(keys);
  const read = useMemo(
    () => buildScene(keys, nodes, types, route.params.fields),
    [keys, nodes, types, route],
  );

  // Only a node with a flag stays behind for long enough to be seen.
  const unsure = read.arrows
    .filter((arrow) => !arrow.seenAtTarget && nodes.get(arrow.to)?.node?.flags.length)
    .slice(0, MOST_PROBES);
  const { data: stale } = useQuery({
    queryKey: ["stale", unsure],
    queryFn: async () => {
      const found = await Promise.all(unsure.map(isStaleAtTarget));
      return unsure.filter((_, index) => found[index]).map((arrow) => arrow.id);
    },
    enabled: unsure.length > 0,
    refetchInterval: 1000,
    gcTime: 0,
  });

  const scene = useMemo(() => {
    const arrows = read.arrows.map((a) => (stale?.includes(a.id) ? { ...a, stale: true } : a));
    return { ...read, arrows };
  }, [read, stale]);
  return { scene, complete: keys.length > 0 && keys.every((key) => nodes.has(key)) };
}
