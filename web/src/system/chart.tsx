import "uplot/dist/uPlot.min.css";
import { useEffect, useRef } from "react";
import uPlot from "uplot";
import { type Sample, SAMPLES_KEPT, samples } from "../live/pulse";
import { useStore } from "../live/store";

export interface Series {
  label: string;
  /** Null leaves a gap. */
  value: (now: Sample, before: Sample | undefined) => number | null;
}

export interface ChartSpec {
  title: string;
  means: string;
  format: (value: number) => string;
  /** The scale reaches at least this high. */
  least: number;
  series: Series[];
}

const HEIGHT = 140;
const COLOURS = ["--accent", "--violet"];

// A canvas cannot use a variable. These are looked up at each drawing, to follow the theme.
const colour = (name: string) => () => getComputedStyle(document.body).getPropertyValue(name);

function optionsFor(spec: ChartSpec, width: number): uPlot.Options {
  const axis = {
    stroke: colour("--muted"),
    font: "11px Inter, sans-serif",
    ticks: { show: false },
    grid: { stroke: colour("--line"), width: 1 },
  };
  const ago = (_: uPlot, all: number[]) => all.map((at) => (at === 0 ? "now" : `${-at} s ago`));
  return {
    width,
    height: HEIGHT,
    padding: [8, 14, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: [-SAMPLES_KEPT, 0] },
      y: { range: (_, __, most) => [0, Math.max((most ?? 0) * 1.05, spec.least)] },
    },
    axes: [
      { ...axis, size: 24, grid: { show: false }, splits: [-120, -60, 0], values: ago },
      { ...axis, size: 56, space: 40, values: (_, all) => all.map(spec.format) },
    ],
    series: [
      {},
      ...spec.series.map((_, index) => ({
        stroke: colour(COLOURS[index]!),
        fill: index === 0 ? colour("--accent-wash") : undefined,
        dash: index === 0 ? [] : [5, 4],
        width: 2,
        // A value between two gaps makes no line.
        points: {
          show: true,
          size: 5,
          fill: colour(COLOURS[index]!),
          filter: ({ data }: uPlot, series: number) => {
            const line = [...(data[series] ?? [])];
            return [...line.keys()].filter((at) => line[at - 1] == null && line[at + 1] == null);
          },
        },
      })),
    ],
  };
}

export function Chart({ spec }: { spec: ChartSpec }) {
  const all = useStore(samples);
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const lines = spec.series.map((series) => all.map((now, at) => series.value(now, all[at - 1])));

  useEffect(() => {
    const element = host.current!;
    const made = new uPlot(optionsFor(spec, element.clientWidth), undefined, element);
    plot.current = made;
    const sizes = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    sizes.observe(element);
    return () => {
      sizes.disconnect();
      made.destroy();
    };
  }, [spec]);
  useEffect(() => {
    const end = all.at(-1)?.seconds ?? 0;
    plot.current?.setData([all.map((sample) => sample.seconds - end), ...lines]);
  });

  return (
    <section className="panel chart" aria-label={spec.title}>
      <h2>{spec.title}</h2>
      <p className="muted">{spec.means}</p>
      <dl>
        {spec.series.map(({ label }, index) => {
          const latest = lines[index]?.findLast((value) => value !== null);
          return (
            <div key={label}>
              <dt className={`series-${index}`}>{label}</dt>
              <dd>{latest == null ? "—" : spec.format(latest)}</dd>
            </div>
          );
        })}
      </dl>
      <div ref={host} aria-hidden />
    </section>
  );
}
