import { asBytes, type Bytes, fromBase64 } from "./bytes.js";
import type { Client } from "./client.js";
import { type Run, Subscription, type WireMessage } from "./subscription.js";

export interface ReaderOptions {
  partition?: number;
  /** By default, the oldest that is kept. */
  start?: number | "end";
  /** By default, the stream's. Only a level below a synced majority gives retractions. */
  level?: number | "majority";
  synced?: boolean;
  /** Only this one's messages. */
  producer?: string;
  /** Wait for more, instead of ending with what is visible: true. */
  follow?: boolean;
}

/** A message as it is read. A value, a key or a header is text if it is UTF-8, and else bytes. */
export class Delivery {
  readonly kind = "message";
  readonly value: Bytes | null;
  readonly key: Bytes | null;
  readonly headers: Record<string, Bytes>;
  /** In the partition. */
  readonly sequence: number;
  readonly producer: string;
  readonly producerSequence: number;
  readonly lane: number;
  readonly laneSequence: number;
  readonly epoch: number;
  /** Milliseconds since 1970. */
  readonly time: number;

  constructor(message: WireMessage, run: Run, offset: number) {
    const { value = null, value_base64, key = null, key_base64, headers, headers_base64 } = message;
    this.value = value_base64 === undefined ? value : fromBase64(value_base64);
    this.key = key_base64 === undefined ? key : fromBase64(key_base64);
    this.headers = headers ?? {};
    if (headers_base64) {
      const decoded = Object.entries(headers_base64).map(
        ([name, text]) => [name, fromBase64(text)] as const,
      );
      this.headers = { ...headers, ...Object.fromEntries(decoded) };
    }
    this.sequence = run.partition.sequence + offset;
    this.producer = run.producer.id;
    this.producerSequence = run.producer.sequence + offset;
    this.lane = run.lane.id;
    this.laneSequence = run.lane.sequence + offset;
    this.epoch = run.epoch;
    this.time = run.time;
  }

  /** The value, always as bytes. */
  get data(): Uint8Array | null {
    return this.value === null ? null : asBytes(this.value);
  }
}

/** Every message from this sequence on is cancelled, and reading goes on from there. */
export interface Retraction {
  kind: "retraction";
  sequence: number;
}

/**
 * One partition's messages, each once and in order, through whichever server answers. Leaving a
 * loop closes the connection, and the next loop goes on from there.
 */
export class Reader implements AsyncIterable<Delivery | Retraction> {
  private constructor(private readonly subscription: Subscription) {}

  static async open(client: Client, stream: string, options: ReaderOptions = {}): Promise<Reader> {
    const { start, follow = true, ...rest } = options;
    const query = { ...rest, follow, show: "batches" };
    const subscription = new Subscription(client.transport, stream, start, query);
    await subscription.fixPosition();
    return new Reader(subscription);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Delivery | Retraction> {
    this.subscription.end = undefined;
    for await (const line of this.subscription) {
      if ("retract" in line) {
        yield { kind: "retraction", sequence: line.retract };
        continue;
      }
      for (const [offset, message] of line.messages.entries()) {
        const delivery = new Delivery(message, line, offset);
        this.subscription.position = delivery.sequence + 1;
        yield delivery;
      }
    }
  }

  /** The sequence of the next message. */
  get position(): number {
    return Number(this.subscription.position);
  }

  /** Why the level shows nothing new, if the server last said so. */
  get waiting(): string | null {
    return this.subscription.waiting;
  }

  /** Ends the iteration. */
  close(): void {
    this.subscription.close();
  }
}
