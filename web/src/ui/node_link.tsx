import { keyOf } from "../api/keys";
import { hrefOfNode, useRoute } from "../route";

/** A node's id, which leads to it in the graph. */
export function NodeLink({ space, id }: { space: string; id: string }) {
  const here = useRoute().space;
  return (
    <a href={hrefOfNode(keyOf(space, id))}>
      {space !== here && <span className="muted">{space} / </span>}
      {id}
    </a>
  );
}
