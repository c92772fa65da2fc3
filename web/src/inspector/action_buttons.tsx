import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { type NodeKey, refOf } from "../api/keys";
import type { ActionSchema, FieldSchema } from "../api/types";
import { act } from "../api/write";
import { Dialog } from "../ui/dialog";
import { useFieldInputs } from "../ui/field_input";
import { ErrorNotice } from "../ui/states";
import { toast } from "../ui/toasts";

// An agent's action takes any object.
const ANY_PAYLOAD: FieldSchema[] = [
  { name: "payload", type: "json", source: "entered", default: {} },
];

async function run(of: NodeKey, action: ActionSchema, payload?: unknown) {
  await act(of, { do: action.name, payload });
  toast(`${action.payload ? "Applied" : "Sent"} ${action.name} to ${refOf(of).id}.`);
}

function PayloadDialog(props: { of: NodeKey; action: ActionSchema; onClose: () => void }) {
  const { of, action, onClose } = props;
  const form = useFieldInputs(action.payload ?? ANY_PAYLOAD);
  const send = useMutation({
    mutationFn: async () => run(of, action, action.payload ? form.values() : form.values().payload),
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={`${action.name} ${refOf(of).id}`}
      onClose={onClose}
      error={send.error}
      confirm={{ label: action.name, run: send.mutate, disabled: send.isPending }}
    >
      {form.inputs}
    </Dialog>
  );
}

export function ActionButtons({ of, actions }: { of: NodeKey; actions: ActionSchema[] }) {
  const [asking, setAsking] = useState<ActionSchema>();
  const send = useMutation({ mutationFn: (action: ActionSchema) => run(of, action) });
  return (
    <>
      <div className="row wrap">
        {actions.map((action) => (
          <button
            key={action.name}
            title={action.require && `Only if ${action.require}`}
            disabled={send.isPending}
            onClick={() => (action.payload?.length === 0 ? send.mutate(action) : setAsking(action))}
          >
            <Play /> {action.name}
          </button>
        ))}
      </div>
      <ErrorNotice error={send.error} />
      {asking && <PayloadDialog of={of} action={asking} onClose={() => setAsking(undefined)} />}
    </>
  );
}
