import { X } from "lucide-react";
import { Store, useStore } from "../live/store";
import { IconButton } from "./icon_button";

interface Toast {
  id: number;
  text: string;
  link?: { label: string; href: string };
}

const SHOWN_MS = 8000;
const toasts = new Store<Toast[]>([]);
let made = 0;

const dismiss = (id: number) => toasts.set(toasts.value.filter((each) => each.id !== id));

export function toast(text: string, link?: Toast["link"]) {
  const id = ++made;
  toasts.set([...toasts.value.slice(-2), { id, text, link }]);
  setTimeout(() => dismiss(id), SHOWN_MS);
}

export function Toasts() {
  return (
    <div className="toasts" aria-live="polite">
      {useStore(toasts).map(({ id, text, link }) => (
        <div className="toast" key={id}>
          <span>{text}</span>
          {link && (
            <a href={link.href} onClick={() => dismiss(id)}>
              {link.label}
            </a>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
