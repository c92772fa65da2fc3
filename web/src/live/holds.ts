// The holds of this page: each is taken, renewed and released for as long as some form wants it.

import { useEffect } from "react";
import { call, hasStatus, send } from "../api/http";
import { type NodeKey, nodeRoute } from "../api/keys";
import { refreshNodes } from "./nodes";
import { sleep, Store, useStore } from "./store";

const HOLD_SECONDS = 15;
const RENEW_MS = 5000;
const RETRY_MS = 1000;

const holders = new Store(new Map<NodeKey, "me" | "another">());
const holds = new Map<NodeKey, Hold>();

class Hold {
  users = 0;
  token: string | undefined;
  /** The request that is under way, or the last one. */
  settled = Promise.resolve();
  wake = () => {};

  constructor(private readonly key: NodeKey) {}

  async keep() {
    while (this.users > 0) {
      await (this.settled = this.take());
      const woken = new Promise<void>((wake) => (this.wake = wake));
      if (this.users > 0) await Promise.race([woken, sleep(this.token ? RENEW_MS : RETRY_MS)]);
      if (this.users === 0) await (this.settled = this.release());
    }
    holds.delete(this.key);
  }

  async release() {
    const query = { hold: this.token };
    this.token = undefined;
    if (query.hold) {
      // If this fails, the hold runs out by itself.
      await send(`${nodeRoute(this.key)}/hold`, { method: "DELETE", query, keepalive: true }).catch(
        () => {},
      );
      await refreshNodes();
    }
    this.show(undefined);
  }

  private async take(): Promise<void> {
    const json = { seconds: HOLD_SECONDS, hold: this.token };
    try {
      this.token = (await call<{ hold: string }>(`${nodeRoute(this.key)}/hold`, { json })).hold;
      this.show("me");
      if (!json.hold) void refreshNodes();
    } catch (error) {
      // Otherwise the server is away, and a hold outlasts its restart.
      if (!hasStatus(error, 409)) return;
      this.token = undefined;
      return json.hold ? this.take() : this.show("another");
    }
  }

  private show(holder: "me" | "another" | undefined) {
    if (holders.value.get(this.key) === holder) return;
    const next = new Map(holders.value);
    if (holder) next.set(this.key, holder);
    else next.delete(this.key);
    holders.set(next);
  }
}

addEventListener("pagehide", () => holds.forEach((hold) => void hold.release()));

/** Waits for a hold that is being taken, which would otherwise keep our own action out. */
export async function holdToken(key: NodeKey) {
  await holds.get(key)?.settled;
  return holds.get(key)?.token;
}

/** Who has the node, if this page has asked for it. */
export const useHolder = (key: NodeKey) => useStore(holders).get(key);

export function useHold(key: NodeKey, wanted: boolean) {
  useEffect(() => {
    if (!wanted) return;
    const running = holds.get(key);
    const hold = running ?? new Hold(key);
    holds.set(key, hold);
    hold.users++;
    if (!running) void hold.keep();
    return () => {
      if (--hold.users === 0) hold.wake();
    };
  }, [key, wanted]);
}
