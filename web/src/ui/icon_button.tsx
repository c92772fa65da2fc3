import type { LucideIcon } from "lucide-react";
import type { ButtonHTMLAttributes } from "react";

type Props = { icon: LucideIcon; label: string } & ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <button type="button" className="icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}
