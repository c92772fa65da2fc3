import { ChevronRight, Pin } from "lucide-react";
import { useState } from "react";
import type { NodeKey } from "../api/keys";
import type { FieldSchema, GraphNode, TypeSchema } from "../api/types";
import { cardFields } from "../graph/scene";
import { setParams, useRoute } from "../route";
import { IconButton } from "../ui/icon_button";
import { LiveValue } from "../ui/live_value";
import { Why } from "./why";

interface Props {
  of: NodeKey;
  node: GraphNode;
  type: TypeSchema;
  field: FieldSchema;
}

function PinButton({ type, field }: Pick<Props, "type" | "field">) {
  const { page, params } = useRoute();
  if (page !== "graph") return null;
  const onCards = cardFields(type, params.fields);
  const pinned = onCards.includes(field);
  const prefix = `${type.name}.`;

  function toggle() {
    const next = pinned ? onCards.filter((each) => each !== field) : [...onCards, field];
    const ofOthers = params.fields?.split(",").filter((name) => !name.startsWith(prefix)) ?? [];
    const ofThis = next.length > 0 ? next.map((each) => prefix + each.name) : [prefix];
    setParams({ fields: [...ofOthers, ...ofThis].join(",") }, { replace: true });
  }
  const label = `Show ${field.name} on the cards`;
  return <IconButton icon={Pin} label={label} aria-pressed={pinned} onClick={toggle} />;
}

export function DerivedRow({ of, node, type, field }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <div className="derived">
        <button
          className="plain twisty"
          aria-expanded={open}
          title="Why this value?"
          onClick={() => setOpen(!open)}
        >
          <ChevronRight />
          <span className="clip grow">{field.name}</span>
          <LiveValue node={node} field={field} />
        </button>
        <PinButton type={type} field={field} />
      </div>
      {open && field.formula && <Why of={of} field={field.name} version={node.version} />}
      {open && !field.formula && <p className="why muted">Written by the agent {type.agent}.</p>}
    </li>
  );
}
