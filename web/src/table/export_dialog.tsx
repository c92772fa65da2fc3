import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { path, send } from "../api/http";
import type { TypeSchema } from "../api/types";
import { Dialog } from "../ui/dialog";
import { TableChoice } from "./import_dialog";

interface Props {
  space: string;
  type: TypeSchema;
  filter: { where?: string; search?: string };
  onClose: () => void;
}

export function ExportDialog({ space, type, filter, onClose }: Props) {
  const [table, setTable] = useState(type.name);
  const [format, setFormat] = useState("csv");
  const download = useMutation({
    mutationFn: async () => {
      const query = { format, ...filter };
      const reply = await send(path`/v1/spaces/${space}/tables/${table}`, { query });
      const href = URL.createObjectURL(await reply.blob());
      Object.assign(document.createElement("a"), { href, download: `${table}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title="Export a table"
      onClose={onClose}
      error={download.error}
      confirm={{ label: "Download", run: download.mutate, disabled: download.isPending }}
    >
      <TableChoice type={type} value={table} set={setTable} />
      <label className="field">
        <span>Format</span>
        <select value={format} onChange={(event) => setFormat(event.target.value)}>
          <option value="csv">CSV</option>
          <option value="jsonl">JSON Lines</option>
        </select>
      </label>
      <p className="muted">
        {filter.where || filter.search ? "Only the rows that pass the filter" : "All rows"}, in the
        order of their ids. A field in error is left empty, and links to other spaces are left out.
      </p>
    </Dialog>
  );
}
