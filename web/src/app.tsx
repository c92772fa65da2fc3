import { Compass } from "lucide-react";
import { lazy, Suspense, useEffect } from "react";
import { useSchema, useSpaces } from "./api/reads";
import { GraphPage } from "./graph/graph_page";
import { Inspector } from "./inspector/inspector";
import { useFeed } from "./live/feed";
import { DEFAULT_SPACE, href, setParams, useRoute } from "./route";
import { SYSTEM_PAGES } from "./system/pages";
import { TablePage } from "./table/table_page";
import { TopBar } from "./top_bar";
import { Boundary, Empty, Loaded, Loading } from "./ui/states";
import { Toasts } from "./ui/toasts";
import { named } from "./values";

// The editor and the charts are large, and the first view needs neither.
const ModelPage = lazy(() => import("./model/model_page"));
const SystemPage = lazy(() => import("./system/system_page"));

function Page() {
  const { page, space, selected } = useRoute();
  const schema = useSchema();
  const spaces = useSpaces();
  if (page === "model") return <ModelPage />;
  if (SYSTEM_PAGES.some((name) => name === page)) return <SystemPage />;
  if (page !== "graph" && page !== "tables") {
    return (
      <Empty icon={Compass} title="There is no such page">
        <a href={href("graph")}>Go to the graph</a>
      </Empty>
    );
  }
  const Content = page === "graph" ? GraphPage : TablePage;
  return (
    <Loaded query={schema}>
      {() => (
        <>
          <Loaded query={spaces}>{() => <Content key={space} />}</Loaded>
          {selected && <Inspector key={selected} of={selected} />}
        </>
      )}
    </Loaded>
  );
}

export function App() {
  const { page, space, params } = useRoute();
  const spaces = useSpaces().data?.spaces ?? [];
  useFeed(space);

  const instead = params.space || named(spaces, DEFAULT_SPACE) ? undefined : spaces[0]?.name;
  useEffect(() => {
    if (instead) setParams({ space: instead }, { replace: true });
  }, [instead]);
  useEffect(() => {
    document.title = `${page.charAt(0).toUpperCase()}${page.slice(1)} · ${space} · Freshet`;
  }, [page, space]);

  return (
    <>
      <TopBar />
      <main>
        <Boundary key={SYSTEM_PAGES.some((name) => name === page) ? "system" : page}>
          <Suspense fallback={<Loading />}>
            <Page />
          </Suspense>
        </Boundary>
      </main>
      <Toasts />
    </>
  );
}
