import { useEffect, useRef } from "react";
import type { NodeKey } from "../api/keys";
import type { FieldSchema, GraphNode } from "../api/types";
import { Conflict, EditNotices } from "../inspector/edit_notices";
import { useEdit } from "../inspector/use_edit";
import { FieldInput } from "../ui/field_input";

interface Props {
  of: NodeKey;
  node: GraphNode;
  field: FieldSchema;
  onDone: () => void;
}

/** Enter and leaving the cell save, and Escape cancels. It stays open if the save fails. */
export function CellEditor({ of, node, field, onDone }: Props) {
  const edit = useEdit(of, node, [field], field.name);
  const box = useRef<HTMLDivElement>(null);
  const cancelled = useRef(false);
  useEffect(() => {
    box.current?.querySelector<HTMLElement>("input, select, textarea")?.focus();
    box.current?.querySelector("input")?.select();
  }, []);

  function save() {
    if (!edit.saving && !cancelled.current) void edit.save().then((saved) => saved && onDone());
  }

  return (
    <div
      ref={box}
      className="cell-editor editing-field"
      onBlur={(event) => {
        // Going to another window is not leaving the cell.
        if (document.hasFocus() && !event.currentTarget.contains(event.relatedTarget)) save();
      }}
      onClick={(event) => event.stopPropagation()}
      onKeyDown={(event) => {
        event.stopPropagation();
        const inInput = !(event.target instanceof HTMLButtonElement);
        if (event.key === "Enter" && inInput && !event.shiftKey) {
          event.preventDefault();
          save();
        } else if (event.key === "Escape") {
          cancelled.current = true;
          edit.cancel();
          onDone();
        }
      }}
    >
      <FieldInput
        aria-label={`${field.name} of ${node.id}`}
        field={field}
        text={edit.text(field)}
        onChange={(text) => edit.type(field, text)}
      />
      <div className="cell-notes" tabIndex={-1}>
        <Conflict edit={edit} field={field} />
        <EditNotices edit={edit} />
      </div>
    </div>
  );
}
