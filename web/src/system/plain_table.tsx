import type { ReactNode } from "react";

interface Props {
  label: string;
  /** A heading that starts with # is of a column of numbers. */
  headings: string[];
  rows: { key: string | number; cells: ReactNode[] }[];
}

export function PlainTable({ label, headings, rows }: Props) {
  const align = (column: number) => (headings[column]?.startsWith("#") ? "numeric" : undefined);
  return (
    <div className="panel scrolls">
      <table aria-label={label}>
        <thead>
          <tr>
            {headings.map((heading, column) => (
              <th key={column} className={align(column)}>
                {heading.replace("#", "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, cells }) => (
            <tr key={key}>
              {cells.map((cell, column) => (
                <td key={column} className={align(column)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
