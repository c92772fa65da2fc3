import type { NodeKey } from "../api/keys";
import type { FieldSchema, GraphNode } from "../api/types";
import { LabelledInput } from "../ui/field_input";
import { Conflict, EditNotices } from "./edit_notices";
import { useEdit } from "./use_edit";

export function EnteredForm(props: { of: NodeKey; node: GraphNode; fields: FieldSchema[] }) {
  const edit = useEdit(props.of, props.node, props.fields);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!edit.saving) void edit.save();
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !edit.dirty) return;
        event.stopPropagation();
        edit.cancel();
      }}
    >
      {props.fields.map((field) => (
        <div key={field.name} className="editing-field">
          <LabelledInput
            field={field}
            text={edit.text(field)}
            onChange={(text) => edit.type(field, text)}
          />
          <Conflict edit={edit} field={field} />
        </div>
      ))}
      {edit.dirty && (
        <div className="save-bar">
          <EditNotices edit={edit} />
          <div className="row">
            <span className="muted grow">{edit.saving ? "Saving…" : "Not saved yet"}</span>
            <button type="button" onClick={edit.cancel}>
              Cancel
            </button>
            <button className="primary" disabled={edit.saving || edit.hasConflict}>
              Save
            </button>
          </div>
        </div>
      )}
    </form>
  );
}
