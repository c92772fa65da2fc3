import { Ban, Flame, Lock, type LucideIcon, Pencil, TriangleAlert } from "lucide-react";
import type { NodeKey } from "../api/keys";
import { useHolder } from "../live/holds";

const FLAGS: Record<string, { icon: LucideIcon; means: string }> = {
  hot: { icon: Flame, means: "It changes so often that its events wait and merge." },
  held: { icon: Lock, means: "Somebody is editing it, so its formulas wait." },
  editing: { icon: Pencil, means: "You are editing it, so its formulas wait." },
  blocked: { icon: Ban, means: "It is in a loop that does not settle." },
  failed: { icon: TriangleAlert, means: "Its agent's last run failed." },
};

/** With `compact`, only the icons show. */
export function Flags(props: { of: NodeKey; flags: string[]; compact?: boolean }) {
  const mine = useHolder(props.of) === "me";
  return props.flags.map((given) => {
    const flag = given === "held" && mine ? "editing" : given;
    const { icon: Icon = TriangleAlert, means } = FLAGS[flag] ?? {};
    return (
      <span key={flag} className={`badge ${flag}`} title={means}>
        <Icon />
        <span className={props.compact ? "unseen" : undefined}>{flag}</span>
      </span>
    );
  });
}
