// Shows the server's complaint about a model at its place: underlined, with the message below.

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

export function placeOfMistake(doc: Text, message: string) {
  const [, lineNumber, column, why = ""] = /^line (\d+), column (\d+): (.*)/s.exec(message) ?? [];
  if (!lineNumber) return undefined;
  const line = doc.line(Math.min(Math.max(Number(lineNumber), 1), doc.lines));
  // The server counts characters, and the editor UTF-16 units.
  const before = [...line.text].slice(0, Number(column) - 1).join("");
  const [word = ""] = /^([\p{L}\p{N}_.]+|.)/u.exec(line.text.slice(before.length)) ?? [];
  const from = line.from + before.length;
  return { from, to: from + word.length, lineStart: line.from, why };
}

function marksFor(doc: Text, message: string | undefined) {
  const place = placeOfMistake(doc, message ?? "");
  if (!place) return Decoration.none;
  const { from, to, lineStart, why } = place;
  // The style sheet draws it. An element there would get in the way of the caret.
  const below = Decoration.line({ attributes: { "data-mistake": why } });
  const under = to > from ? [Decoration.mark({ class: "cm-wrong" }).range(from, to)] : [];
  return Decoration.set([...under, below.range(lineStart)], true);
}

export const markMistake = StateEffect.define<string | undefined>();

export const mistakeMarks = StateField.define({
  create: () => Decoration.none,
  update(marks, change) {
    const effect = change.effects.find((each) => each.is(markMistake));
    return effect ? marksFor(change.newDoc, effect.value) : marks.map(change.changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
