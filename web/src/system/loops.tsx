import { Ban, CircleCheck } from "lucide-react";
import type { CSSProperties } from "react";
import { keyOf } from "../api/keys";
import { useRead } from "../api/reads";
import type { FieldRef, Loop } from "../api/types";
import { hrefOfNode } from "../route";
import { Empty, Loaded } from "../ui/states";
import { count, counted } from "../values";

const MOST_LOOPS = 20;
const MOST_ON_A_RING = 6;
const MOST_IN_THE_GRAPH = 40;
// In hundredths of the picture's side.
const RADIUS = 35;

function pointAt(turns: number) {
  const angle = 2 * Math.PI * turns;
  return { x: 50 + RADIUS * Math.sin(angle), y: 50 - RADIUS * Math.cos(angle) };
}

function placeAt(turns: number): CSSProperties {
  const { x, y } = pointAt(turns);
  return { left: `${x}%`, top: `${y}%` };
}

/** Fields of one node that follow each other make one stop on the ring. */
function byNode(cycle: FieldRef[]) {
  const stops: FieldRef[] = [];

  for (const member of cycle) {
    const last = stops.at(-1);
    if (last?.space === member.space && last.id === member.id) last.field += `, ${member.field}`;
    else stops.push({ ...member });
  }
  return stops;
}

export function LoopView({ loop }: { loop: Loop }) {
  const { cycle, blocked } = loop;
  const stops = byNode(cycle);
  const drawn = stops.length > MOST_ON_A_RING ? stops.slice(0, MOST_ON_A_RING - 1) : stops;
  const places = Math.min(stops.length, MOST_ON_A_RING);
  const keys = [...new Set(cycle.map(({ space, id }) => keyOf(space, id)))];
  const inGraph = ({ space, id }: FieldRef) =>
    hrefOfNode(keyOf(space, id), keys.slice(0, MOST_IN_THE_GRAPH));
  const crosses = cycle.some((member) => member.space !== blocked.space);

  return (
    <section className="panel loop" aria-label={`The loop at ${blocked.id}`}>
      <h2 className="clip">
        {blocked.id}.{blocked.field}
      </h2>
      <p className="muted">
        {counted(cycle.length, "field")} in the cycle. The next try is at{" "}
        {new Date(loop.retry_at).toLocaleTimeString()}.
      </p>
      <div className="ring">
        <svg viewBox="0 0 100 100" aria-hidden>
          <circle cx={50} cy={50} r={RADIUS} />
          {Array.from({ length: places }, (_, place) => {
            const turns = (place + 0.5) / places;
            const { x, y } = pointAt(turns);
            const transform = `translate(${x} ${y}) rotate(${360 * turns})`;
            return <path key={place} d="M2 0 L-2 -2 L-2 2 Z" transform={transform} />;
          })}
        </svg>
        <ol>
          {drawn.map((member, place) => (
            <li key={place} style={placeAt(place / places)}>
              <a
                href={inGraph(member)}
                title={`${member.id}: ${member.field}`}
                className={place === 0 ? "first" : undefined}
              >
                <b className="clip">
                  {place === 0 && <Ban aria-label="blocked" />} {member.id}
                </b>
                <small className="clip">
                  {member.field}
                  {crosses && ` in ${member.space}`}
                </small>
              </a>
            </li>
          ))}
          {drawn !== stops && (
            <li style={placeAt(drawn.length / places)}>
              <a href={inGraph(blocked)}>{count(stops.length - drawn.length)} more</a>
            </li>
          )}
        </ol>
      </div>
      <a className="button" href={inGraph(blocked)}>
        Fix it in the graph
      </a>
    </section>
  );
}

export function Loops() {
  return (
    <Loaded query={useRead<{ loops: Loop[] }>("/v1/loops", 1)}>
      {({ loops }) => (
        <>
          {loops.length === 0 && (
            <Empty icon={CircleCheck} title="No loop is blocked">
              <p>Cycles are fine as long as their values come to rest.</p>
            </Empty>
          )}
          <div className="loops">
            {loops.slice(0, MOST_LOOPS).map((loop) => (
              <LoopView key={JSON.stringify(loop.blocked)} loop={loop} />
            ))}
          </div>
          {loops.length > MOST_LOOPS && <p>And {count(loops.length - MOST_LOOPS)} more.</p>}
        </>
      )}
    </Loaded>
  );
}
