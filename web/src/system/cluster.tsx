import { path } from "../api/http";
import { useRead } from "../api/reads";
import { setParams, useRoute } from "../route";
import { Loaded, Notice } from "../ui/states";
import { count, counted, named } from "../values";
import { PlainTable } from "./plain_table";
import { StateBadge } from "./state_badge";

interface Member {
  id: number;
  address: string | null;
  state: string;
  up: boolean;
  problem: string | null;
  copies: number;
  appends: number;
}

interface ClusterStatus {
  node: number;
  problem: string | null;
  nodes: Member[];
}

interface StreamSettings {
  name: string;
  copies: number;
  level: number;
  synced: boolean;
}

interface Partition {
  id: number;
  appender: number | null;
  epoch: number;
  copies: number[];
  first: number;
  positions: { node: number; held: number; synced: number }[];
}

const PARTITIONS_ON_A_PAGE = 12;

function Members() {
  return (
    <Loaded query={useRead<ClusterStatus>("/v1/cluster", 1)}>
      {({ node, nodes, problem }) => (
        <>
          {problem && <Notice tone="error">{problem}</Notice>}
          <PlainTable
            label="Servers"
            headings={["Server", "Health", "Address", "#Copies", "#Appends for"]}
            rows={nodes.map((member) => ({
              key: member.id,
              cells: [
                <>
                  <b>Node {member.id}</b> {member.id === node && <small>this one</small>}
                </>,
                <div className="row">
                  <StateBadge state={member.up ? "up" : "down"} />
                  {member.state !== "active" && <StateBadge state={member.state} />}
                </div>,
                member.address ?? "alone",
                count(member.copies),
                counted(member.appends, "partition"),
              ],
            }))}
          />
          {nodes.map(
            ({ id, problem }) =>
              problem && (
                <Notice key={id} tone="warning">
                  {problem}
                </Notice>
              ),
          )}
        </>
      )}
    </Loaded>
  );
}

function PartitionView({ partition, stream }: { partition: Partition; stream: StreamSettings }) {
  const { id, appender, epoch, copies, first, positions } = partition;
  const furthest = Math.max(first, ...positions.map(({ held }) => held));
  const share = (position: number) =>
    `${furthest > first ? (100 * Math.max(position - first, 0)) / (furthest - first) : 0}%`;
  // Level k has come as far as the k-th furthest copy.
  const atLevel = (kind: "held" | "synced", level: number) => {
    const position = positions.map((each) => each[kind]).sort((a, b) => b - a)[level - 1];
    const isDefault = level === stream.level && stream.synced === (kind === "synced");
    return (
      <td className="numeric">
        {isDefault && <span className="badge busy">default</span>}{" "}
        {position === undefined ? "—" : count(position)}
      </td>
    );
  };

  return (
    <section className="panel partition" aria-label={`Partition ${id}`}>
      <h3>
        Partition {id} <small>epoch {epoch}</small>{" "}
        {appender === null && <StateBadge state="electing" />}
      </h3>
      <table>
        <thead>
          <tr>
            <th>Copy</th>
            <th className="numeric">In memory</th>
            <th className="numeric">On disk</th>
          </tr>
        </thead>
        <tbody>
          {copies.map((node) => {
            const at = positions.find((each) => each.node === node);
            return (
              <tr key={node}>
                <td>
                  Node {node} {node === appender && <small>appender</small>}
                  <div className="progress" aria-hidden>
                    <i style={{ width: share(at?.held ?? 0) }} />
                    <i style={{ width: share(at?.synced ?? 0) }} />
                  </div>
                </td>
                <td className="numeric">{at ? count(at.held) : "—"}</td>
                <td className="numeric">{at ? count(at.synced) : "—"}</td>
              </tr>
            );
          })}
        </tbody>
        <tbody className="levels">
          {copies.map((_, index) => (
            <tr key={index}>
              <td>ACK level {index + 1}</td>
              {atLevel("held", index + 1)}
              {atLevel("synced", index + 1)}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Partitions({ name }: { name: string }) {
  const from = Number(useRoute().params.from) || 0;
  const stream = useRead<StreamSettings & { partitions: Partition[] }>(
    path`/v1/streams/${name}`,
    1,
  );
  const to = from + PARTITIONS_ON_A_PAGE;
  const turnTo = (first: number) => () => setParams({ from: String(Math.max(first, 0)) });
  return (
    <Loaded query={stream}>
      {(data) => (
        <>
          <div className="partitions">
            {data.partitions.slice(from, to).map((partition) => (
              <PartitionView key={partition.id} partition={partition} stream={data} />
            ))}
          </div>
          <div className="row">
            {from > 0 && <button onClick={turnTo(from - PARTITIONS_ON_A_PAGE)}>Earlier</button>}
            {to < data.partitions.length && <button onClick={turnTo(to)}>Later</button>}
          </div>
        </>
      )}
    </Loaded>
  );
}

function Streams() {
  const chosen = useRoute().params.stream;
  type Listed = StreamSettings & { partitions: number; messages: number };
  return (
    <Loaded query={useRead<{ streams: Listed[] }>("/v1/streams", 2)}>
      {({ streams }) => {
        const shown = named(streams, chosen) ?? streams[0];
        if (!shown) {
          return (
            <p className="panel none">
              There are no streams. <code>freshet stream create NAME</code> makes one.
            </p>
          );
        }
        return (
          <>
            <PlainTable
              label="Streams"
              headings={["Stream", "#Partitions", "#Copies", "#Messages", "Default ACK level"]}
              rows={streams.map(({ name, partitions, copies, messages, level, synced }) => ({
                key: name,
                cells: [
                  <button className="link" onClick={() => setParams({ stream: name, from: "" })}>
                    {name}
                  </button>,
                  count(partitions),
                  copies,
                  count(messages),
                  `${level}, ${synced ? "on disk" : "in memory"}`,
                ],
              }))}
            />
            <header>
              <h2>Partitions of {shown.name}</h2>
              <p className="muted">
                A subscriber at ACK level k sees a message once k copies have come that far.
              </p>
            </header>
            <Partitions key={shown.name} name={shown.name} />
          </>
        );
      }}
    </Loaded>
  );
}

export function Cluster() {
  return (
    <>
      <Members />
      <h2>Streams</h2>
      <Streams />
    </>
  );
}
