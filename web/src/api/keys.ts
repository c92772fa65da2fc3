// A node's space and id as one string, which serves as a map's key and in a URL.

import { path } from "./http";
import type { Neighbour } from "./types";

export type NodeKey = string & { readonly isNodeKey: true };

export const keyOf = (space: string, id: string) => path`${space}/${id}` as NodeKey;

export const keyOfNeighbour = (far: Neighbour) => keyOf(far.space, far.to);

export function refOf(key: NodeKey) {
  const [space = "", id = ""] = key.split("/").map(decodeURIComponent);
  return { space, id };
}

export const nodeRoute = (key: NodeKey) => `/v1/spaces/${key.replace("/", "/nodes/")}`;

/** In a URL, a node of the page's own space goes by its id alone. */
export function shortKey(key: NodeKey, space: string) {
  const own = path`${space}/`;
  return key.startsWith(own) ? key.slice(own.length) : key;
}

export function fullKey(short: string, space: string) {
  try {
    const [id, far = space] = short.split("/").map(decodeURIComponent).reverse();
    return id && far ? keyOf(far, id) : undefined;
  } catch {
    return undefined; // A URL that was typed by hand may not decode.
  }
}
