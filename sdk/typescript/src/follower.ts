import { Retry, type Transport } from "./transport.js";

/**
 * Iterates over a long response, and asks again after a failure. Leaving a loop closes the
 * connection, and the next loop goes on from there.
 */
export abstract class Follower<Item> implements AsyncIterable<Item> {
  readonly #closing = new AbortController();
  protected readonly stop = this.#closing.signal;
  protected readonly retry: Retry;

  protected constructor(
    protected readonly transport: Transport,
    patience?: number,
  ) {
    this.retry = new Retry(transport, patience, this.stop);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    this.retry.succeeded();
    for await (const item of this.#follow()) {
      if (item !== null) yield item;
      if (this.stop.aborted) return;
    }
  }

  /** Ends the iteration. */
  close(): void {
    this.#closing.abort();
  }

  /** Asks the server where the start is, and reads no further. */
  async fixPosition(): Promise<void> {
    const items = this.#follow();
    await items.next();
    await items.return();
  }

  /** One response's items, and null for a line that gives the position. True ends it all. */
  protected abstract respond(): AsyncGenerator<Item | null, boolean>;

  async *#follow(): AsyncGenerator<Item | null, void> {
    while (!this.stop.aborted) {
      try {
        if (yield* this.respond()) return;
      } catch (error) {
        if (!this.stop.aborted) await this.retry.after(error);
      }
    }
  }
}
