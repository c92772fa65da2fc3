// The tree and the edits of tree_bench, on alien-signals.
//
//   node --expose-gc tree_peer.mjs LEVELS EDITS

import { computed, signal } from "alien-signals";

const FAN_OUT = 10;
const [levels, edits] = process.argv.slice(2).map(Number);
const leaves = FAN_OUT ** (levels - 1);
const firstLeaf = (leaves - 1) / (FAN_OUT - 1);
const nodes = firstLeaf + leaves;

// The children of node i are the FAN_OUT nodes from FAN_OUT * i + 1. They are found by arithmetic
// and have no ids, which spares the peer the memory of both.
const own = Array.from({ length: nodes }, () => signal(1));
const total = Array.from({ length: nodes }, (_, i) =>
  computed(() => {
    let sum = own[i]();
    if (i < firstLeaf) {
      for (let child = FAN_OUT * i + 1; child <= FAN_OUT * (i + 1); child++) sum += total[child]();
    }
    return sum;
  }),
);

let root = total[0]();
let random = 1;

// A computed value is lazy, so only the read makes an edit do its work.
function edit(from, to) {
  for (let k = from; k < to; k++) {
    random ^= random << 13;
    random ^= random >>> 17;
    random ^= random << 5;
    own[firstLeaf + ((random >>> 0) % leaves)]((k % 1000) + 2);
    root = total[0]();
  }
}

// The garbage of building is collected now, and not on the edits' time.
globalThis.gc();
const memory = process.memoryUsage();

edit(0, edits);
const started = process.hrtime.bigint();
edit(edits, 2 * edits);
const seconds = Number(process.hrtime.bigint() - started) / 1e9;

console.log(
  JSON.stringify({
    edits_per_second: edits / seconds,
    root,
    resident_bytes: memory.rss,
    heap_bytes: memory.heapUsed,
  }),
);
