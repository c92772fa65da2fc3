import type { Action } from "./actions.js";
import type { Node } from "./client.js";
import type { Fields } from "./json.js";

export interface Neighbour<F = Fields> {
  id: string;
  space: string;
  type: string;
  version: number;
  fields: F;
  /** The link's own fields. */
  link: Fields;
}

/** The checkpoints of an operation that an agent starts. */
export interface Order {
  /** It waits until this one opens. */
  after?: string;
  /** This one waits until it has succeeded. */
  toward?: string;
}

/**
 * One run of an agent on one node. It may be delivered again, under the same id. `F` is what the
 * caller knows the node's fields to be, and `N` its neighbours' fields by link.
 */
export class Operation<F = Fields, N = Record<string, Fields>> {
  declare readonly id: string;
  declare readonly lease: string;
  declare readonly kind: "event" | "action";
  declare readonly name: string | null;
  declare readonly payload: Fields;
  declare readonly space: string;
  declare readonly node: Node<F>;
  declare readonly neighbours: { [Link in keyof N]: Neighbour<N[Link]>[] };
  declare readonly attempt: number;
  declare readonly trace: string;
  /** The lease is gone: the result will be dropped, so the work can be cut short. */
  lost = false;
  readonly started: (Action & Order)[] = [];
  #checkpoints = 0;

  constructor(document: Fields) {
    Object.assign(this, document, { payload: document.payload ?? {} });
  }

  /** A checkpoint that is new in this result. */
  checkpoint(): string {
    return `checkpoint-${++this.#checkpoints}`;
  }

  /** Adds an action or event to the result. Nothing starts unless the handler returns. */
  start(action: Action, order: Order = {}): void {
    this.started.push({ ...action, ...order });
  }
}
