import { useEffect } from "react";
import { path } from "../api/http";
import { keyOf } from "../api/keys";
import type { ChangeEvent } from "../api/types";
import { isWatched, refreshNodes } from "./nodes";
import { Store } from "./store";
import { noteTrace } from "./traces";

// Past this, as in a large import, the feed is dropped for a while and reads stand in for it.
const MOST_EVENTS_IN_A_SECOND = 2000;
const PAUSE_MS = 1000;

/** Moves, once a second at most, when anything in the space may have changed. */
export const spaceChanges = new Store(0);

class Feed {
  private source: EventSource | undefined;
  private events = 0;
  private readonly timer = setInterval(() => this.tick(), PAUSE_MS);

  constructor(private readonly space: string) {
    this.tick();
  }

  stop() {
    clearInterval(this.timer);
    this.close();
  }

  private tick() {
    if (this.events > 0) spaceChanges.set(spaceChanges.value + 1);
    this.events = 0;
    // A browser has six connections to a server for all its tabs, so a hidden one gives its up.
    if (document.hidden) this.close();
    else this.source ??= this.open();
  }

  private close() {
    this.source?.close();
    this.source = undefined;
  }

  private open() {
    const source = new EventSource(path`/v1/spaces/${this.space}/changes`);
    source.onerror = () => this.close();
    for (const kind of ["open", "stale", "loop"]) {
      source.addEventListener(kind, () => this.take(true));
    }
    source.addEventListener("change", (event: MessageEvent<string>) => {
      const change = JSON.parse(event.data) as ChangeEvent;
      const key = keyOf(this.space, change.id);
      noteTrace(change.trace, key, change);
      // A link's far end gets no event of its own.
      this.take(isWatched(key) || change.created || change.deleted || change.links !== undefined);
    });
    return source;
  }

  private take(mayShow: boolean) {
    if (mayShow) void refreshNodes();
    if (++this.events > MOST_EVENTS_IN_A_SECOND) this.close();
  }
}

export function useFeed(space: string) {
  useEffect(() => {
    const feed = new Feed(space);
    return () => feed.stop();
  }, [space]);
}
