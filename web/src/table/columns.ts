import type { FieldSchema, LinkSchema, TypeSchema } from "../api/types";
import { cardFields } from "../graph/scene";
import { isNumeric, titleField } from "../values";

/** The id's has neither a field nor a link. */
export interface Column {
  name: string;
  width: number;
  field?: FieldSchema;
  link?: LinkSchema;
}

const WIDTHS: Record<string, number> = {
  text: 200,
  json: 200,
  date: 116,
  datetime: 220,
  decimal: 136,
  number: 136,
};

export function columnsOf(type: TypeSchema, idWidth: number): Column[] {
  // What a card shows comes first, since a wide table has room for few columns.
  const ordered = new Set([titleField(type), ...cardFields(type, undefined), ...type.fields]);
  const fields = [...ordered]
    .filter((field) => field !== undefined)
    .map((field) => {
      const least = field === titleField(type) ? 280 : (WIDTHS[field.type] ?? 104);
      return { name: field.name, field, width: Math.max(least, 60 + 7 * field.name.length) };
    });
  const links = type.links.filter((link) => link.own);
  return [
    { name: "id", width: idWidth },
    ...fields,
    ...links.map((link) => ({ name: link.name, link, width: 200 })),
  ];
}

export const cellClass = ({ field }: Column) =>
  [
    "cell",
    field && isNumeric(field) ? "numeric" : "",
    field && field.source !== "entered" ? "computed" : "",
  ].join(" ");
