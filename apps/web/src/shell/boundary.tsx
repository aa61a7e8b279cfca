import { Component, type ReactNode } from "react";
import { Notice } from "../ui/notice.tsx";

type State = { message: string | null };

/** Also catches a screen whose script cannot be loaded, as after an upgrade. Only a reload mends that. */
export class Boundary extends Component<{ children: ReactNode }, State> {
  override state: State = { message: null };

  static getDerivedStateFromError(error: unknown): State {
    return { message: error instanceof Error ? error.message : String(error) };
  }

  override render(): ReactNode {
    if (this.state.message === null) return this.props.children;
    return (
      <Notice title="This screen could not be shown">
        <p>
          The daemon may have been upgraded since this page was loaded. If it has stopped, this screen loads
          once it is back.
        </p>
        <code role="alert">{this.state.message}</code>
        <button type="button" className="button primary" onClick={() => location.reload()}>
          Reload
        </button>
      </Notice>
    );
  }
}
