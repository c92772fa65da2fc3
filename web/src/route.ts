// The view is in the URL's fragment: #/graph?space=main&node=a

import { fullKey, type NodeKey, refOf, shortKey } from "./api/keys";
import { Store, useStore } from "./live/store";

type Params = Record<string, string | undefined>;

export interface Route {
  page: string;
  space: string;
  params: Params;
  /** The node that the inspector shows. */
  selected: NodeKey | undefined;
}

export const DEFAULT_SPACE = "main";

function readRoute(): Route {
  const [, page = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const params: Params = Object.fromEntries(new URLSearchParams(query));
  const space = params.space || DEFAULT_SPACE;
  const selected = params.node ? fullKey(params.node, space) : undefined;
  return { page: page || "graph", space, params, selected };
}

const route = new Store(readRoute());
const lastVisits = new Map<string, string>();

function follow() {
  const now = readRoute();
  lastVisits.set(`${now.page} ${now.space}`, href(now.page, { space: now.space, ...now.params }));
  route.set(now);
}
addEventListener("hashchange", follow);
follow();

export const useRoute = () => useStore(route);

/** It stays in the present space unless it is given another. */
export function href(page: string, params: Params = {}) {
  const all = { space: route.value.params.space, ...params };
  const given = Object.entries(all).filter((pair): pair is [string, string] => !!pair[1]);
  const query = new URLSearchParams(given).toString().replaceAll("%2C", ",").replaceAll("%2F", "/");
  return query ? `#/${page}?${query}` : `#/${page}`;
}

/** The page as it was left. */
export const hrefOfLastVisit = (page: string) =>
  lastVisits.get(`${page} ${route.value.space}`) ?? href(page);

/** The graph of these nodes, or around the first if there are no others. */
export function hrefOfNode(key: NodeKey, shown: NodeKey[] = []) {
  const { space } = refOf(key);
  const show = shown.map((each) => shortKey(each, space)).join(",");
  return href("graph", { space, show, node: shortKey(key, space) });
}

export function go(to: string, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  follow();
}

/** Changes some parameters of the present page. */
export const setParams = (params: Params, options?: { replace: boolean }) =>
  go(href(route.value.page, { ...route.value.params, ...params }), options);

export function shownNodes({ params, space }: Route = route.value) {
  const keys = (params.show?.split(",") ?? []).map((short) => fullKey(short, space));
  return [...new Set(keys)].filter((key) => key !== undefined);
}

export const showParam = (keys: NodeKey[]) =>
  [...new Set(keys)].map((key) => shortKey(key, route.value.space)).join(",");

/** Opens a node in the inspector, and adds it to the graph if that is the page. */
export function select(key: NodeKey | undefined) {
  const { page, space, params } = route.value;
  const joins = key && page === "graph" && params.show;
  setParams({
    node: key && shortKey(key, space),
    ...(joins && { show: showParam([...shownNodes(), key]) }),
  });
}
