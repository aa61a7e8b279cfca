import { Bell, BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action.ts";
import { isNotifying, startNotifying, stopNotifying } from "../../shell/notifications.ts";
import { Problem } from "../../ui/problem.tsx";

export function NotifyButton(): ReactNode {
  const isOn = isNotifying();
  const toggle = useAction({ mutationFn: async () => (isOn ? stopNotifying() : startNotifying()) });
  const Icon = isOn ? BellOff : Bell;
  return (
    <>
      <button type="button" className="button quiet" onClick={() => toggle.mutate()}>
        <Icon size={14} aria-hidden />
        {isOn ? "Stop notifying" : "Notify me"}
      </button>
      <Problem error={toggle.error} />
    </>
  );
}
