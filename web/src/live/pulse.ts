// Once a second: the metrics, which also tell whether the server is there, and the nodes on the
// screen, whose flags and neighbours in other spaces are not in the feed.

import { send } from "../api/http";
import { queries } from "../api/reads";
import { refreshNodes } from "./nodes";
import { sleep, Store } from "./store";

export interface Sample {
  seconds: number;
  /** By name, with any labels. */
  metrics: Map<string, number>;
}

export const SAMPLES_KEPT = 120;
const PATIENCE_MS = 10_000;

export const samples = new Store<Sample[]>([]);
export const online = new Store(true);

function parseMetrics(text: string) {
  const lines = text.matchAll(/^([^#\s].*) (\S+)$/gm);
  return new Map([...lines].map(([, name = "", value]) => [name, Number(value)]));
}

async function beat() {
  const reply = await send("/metrics", { signal: AbortSignal.timeout(PATIENCE_MS) });
  const sample = { seconds: Date.now() / 1000, metrics: parseMetrics(await reply.text()) };
  samples.set([...samples.value.slice(-SAMPLES_KEPT), sample]);
  if (!online.value) void queries.invalidateQueries();
  online.set(true);
  void refreshNodes();
}

export async function runPulse() {
  for (;;) {
    if (!document.hidden) await beat().catch(() => online.set(false));
    await sleep(1000);
  }
}
