import { Ban, Check, Clock, type LucideIcon, Play, TriangleAlert, X } from "lucide-react";

const LOOKS: Record<string, [tone: string, icon: LucideIcon]> = {
  settled: ["good", Check],
  done: ["good", Check],
  open: ["good", Check],
  up: ["good", Check],
  started: ["busy", Play],
  running: ["busy", Play],
  blocked: ["blocked", Ban],
  failed: ["failed", TriangleAlert],
  down: ["failed", TriangleAlert],
  cancelled: ["", X],
};

/** The state of a trace, an operation, a checkpoint or a server. */
export function StateBadge({ state }: { state: string }) {
  const [tone, Icon] = LOOKS[state] ?? ["waiting", Clock];
  return (
    <span className={`badge ${tone}`}>
      <Icon /> {state}
    </span>
  );
}
