// Messages on their way into a stream.

import { asBytes, type Bytes, isBroken, toBase64 } from "./bytes.js";
import type { WireMessage } from "./subscription.js";

// The server reads a body of up to 128 KiB without handing it to another thread.
const BATCH_SIZE = 112 << 10;
const MAX_MESSAGE_BYTES = 8 << 20;

export function encode(value: Bytes | null, key?: Bytes, headers?: Record<string, Bytes>): string {
  const named = Object.entries(headers ?? {});
  const parts = [value ?? "", key ?? "", ...named.flat()];
  for (const part of parts) {
    if (typeof part !== "string" && !ArrayBuffer.isView(part)) {
      throw new TypeError("a value, a key or a header must be a string or a Uint8Array");
    }
    if (typeof part === "string" && isBroken(part)) throw new RangeError("text must be Unicode");
  }
  const message: WireMessage =
    value === null || typeof value === "string" ? { value } : { value_base64: toBase64(value) };
  if (key !== undefined) message.key_base64 = toBase64(key);
  if (named.length > 0) {
    message.headers_base64 = Object.fromEntries(named.map(([name, it]) => [name, toBase64(it)]));
  }
  const json = JSON.stringify(message);
  // A character takes at most three bytes.
  if (3 * json.length > MAX_MESSAGE_BYTES) {
    const bytes = parts.reduce((sum, part) => sum + asBytes(part).length, 0);
    if (bytes > MAX_MESSAGE_BYTES) throw new RangeError("a message may have at most 8 MiB");
  }
  return json;
}

interface Batch {
  /** The number after its last message's. */
  end: number;
  size: number;
  body: string;
}

/** One partition's messages that are not yet confirmed. */
export class Outbox {
  added = 0;
  size = 0;
  readonly #head: string;
  readonly #batches: Batch[] = [];
  /** Of the batches. */
  #sent = 0;
  #open: string[] = [];
  #openSize = 0;
  /** Above `added` while a named producer repeats itself. */
  #seen = 0;

  constructor(producer: string, partition: number) {
    this.#head = JSON.stringify({ producer, partition }).slice(0, -1);
  }

  get confirmed(): number {
    return Math.min(this.added, this.#seen);
  }

  get sentOnlyOldest(): boolean {
    return this.#sent === 1;
  }

  add(message: string): void {
    if (++this.added <= this.#seen) return;
    this.#open.push(message);
    this.#openSize += message.length;
    this.size += message.length;
    if (this.#openSize >= BATCH_SIZE) this.#seal();
  }

  /** The next body to send. It takes whatever has gathered, so nothing waits for company. */
  take(): string | undefined {
    if (this.#sent === this.#batches.length) this.#seal();
    return this.#sent < this.#batches.length ? this.#batches[this.#sent++]?.body : undefined;
  }

  rewind(): void {
    this.#sent = 0;
  }

  /** The stream has this many of the producer's messages. Gives whether that is news. */
  confirm(count: number): boolean {
    if (count <= this.#seen) return false;
    this.#seen = count;
    if (count >= this.added) this.#seal();
    for (let first; (first = this.#batches[0]) && first.end <= count; this.#batches.shift()) {
      this.size -= first.size;
      this.#sent = Math.max(this.#sent - 1, 0);
    }
    return true;
  }

  #seal(): void {
    if (this.#open.length === 0) return;
    const sequence = this.added - this.#open.length;
    const body = `${this.#head},"sequence":${sequence},"messages":[${this.#open.join(",")}]}`;
    this.#batches.push({ end: this.added, size: this.#openSize, body });
    this.#open = [];
    this.#openSize = 0;
  }
}
