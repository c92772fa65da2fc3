import type { Edge, EdgeProps } from "@xyflow/react";
import type { ElkPoint } from "elkjs/lib/elk-api";
import { refOf } from "../api/keys";
import { HOP_MS } from "../ui/live_value";
import type { Arrow, Card } from "./scene";

export type ArrowEdge = Edge<
  { arrow: Arrow; points: ElkPoint[]; waves: [from: Card["wave"], to: Card["wave"]] },
  "arrow"
>;

const CORNER = 10;
const LONGEST_LABEL = 9;

function toward(from: ElkPoint, to: ElkPoint) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const part = Math.min(CORNER, length / 2) / length;
  return `${from.x + (to.x - from.x) * part} ${from.y + (to.y - from.y) * part}`;
}

function roundedPath(points: ElkPoint[]) {
  const steps = points.map((at, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${at.x} ${at.y}`;
    return `L${toward(at, before)} Q${at.x} ${at.y} ${toward(at, after)}`;
  });
  return steps.join(" ");
}

/** A streak that runs along the link, if one wave changed both its ends. */
function Streak({ path, waves: [from, to] }: { path: string; waves: Card["wave"][] }) {
  if (!from || from.number !== to?.number || from.hops === to.hops) return null;
  const style = {
    animationDelay: `${Math.min(from.hops, to.hops) * HOP_MS}ms`,
    animationDirection: from.hops < to.hops ? "normal" : "reverse",
  };
  return <path key={from.number} className="streak" d={path} pathLength={1} style={style} />;
}

export function ArrowView({ data }: EdgeProps<ArrowEdge>) {
  const [start, second] = data?.points ?? [];
  const [beforeEnd, end] = data?.points.slice(-2) ?? [];
  if (!data || !start || !second || !beforeEnd || !end) return null;
  const { arrow } = data;
  const path = roundedPath(data.points);
  const degrees = (Math.atan2(end.y - beforeEnd.y, end.x - beforeEnd.x) * 180) / Math.PI;
  const leftward = second.x < start.x;
  const name = arrow.stale ? "stale" : arrow.link;
  const label = `${refOf(arrow.from).id} ${arrow.link} ${refOf(arrow.to).id}`;

  return (
    <g
      className={arrow.stale ? "arrow stale" : "arrow"}
      role="img"
      aria-label={arrow.stale ? `${label}, stale` : label}
    >
      <path className="line" d={path} />
      <path
        className="head"
        d="M0 0 L-8 -4.5 L-8 4.5 Z"
        transform={`translate(${end.x} ${end.y}) rotate(${degrees})`}
      />
      <Streak path={path} waves={data.waves} />
      <text
        x={start.x + (leftward ? -6 : 6)}
        y={start.y + (second.y > start.y ? 14 : -6)}
        textAnchor={leftward ? "end" : "start"}
      >
        {name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name}
      </text>
    </g>
  );
}
