import type { Client } from "./client.js";
import { Problem, type ProblemDocument, Unreachable } from "./errors.js";
import { Follower } from "./follower.js";
import { type Fields, parse } from "./json.js";

// The server says something every 15 seconds.
const SILENCE_SECONDS = 40;

export interface FeedOptions {
  /** A position. By default, the feed has every change that is made once it is open. */
  after?: number;
  type?: string;
  fields?: readonly string[];
}

export interface Change {
  id: string;
  type: string;
  version: number;
  changed: Fields;
  created: boolean;
  deleted: boolean;
  errors?: Record<string, string>;
  links?: string[];
  trace: string;
}

export type Event =
  | { kind: "change"; position: number; data: Change }
  | { kind: "stale" | "loop"; position: number; data: Fields };

/**
 * The changes of a client's space, each once and in order, across restarts. A position that the
 * server no longer keeps is a Problem with status 410.
 */
export class Feed extends Follower<Event> {
  position: number | undefined;

  private constructor(
    private readonly client: Client,
    private readonly options: FeedOptions,
  ) {
    super(client.transport);
    this.position = options.after;
  }

  static async open(client: Client, options: FeedOptions = {}): Promise<Feed> {
    const feed = new Feed(client, options);
    if (feed.position === undefined) await feed.fixPosition();
    return feed;
  }

  protected async *respond(): AsyncGenerator<Event | null, boolean> {
    const { type, fields } = this.options;
    const query = { from: this.position, type, fields: fields?.join(",") };
    const target = this.client.route(["changes"], query);
    const lines = this.transport.lines({ target, timeout: SILENCE_SECONDS, stop: this.stop });
    let kind = "";
    for await (const line of lines) {
      if (line.startsWith(": from ") || line.startsWith(": at ")) {
        this.position = Number(line.split(" ")[2]);
        if (line.startsWith(": at ")) this.retry.succeeded();
        yield null;
      } else if (line.startsWith("event: ")) {
        kind = line.slice(7);
      } else if (line.startsWith("data: ")) {
        const data = parse(line.slice(6));
        if (kind === "error") throw new Problem(data as ProblemDocument);
        this.position = (data as { position: number }).position;
        this.retry.succeeded();
        yield { kind, position: this.position, data } as Event;
      }
    }
    throw new Unreachable("the server ended the feed");
  }
}
