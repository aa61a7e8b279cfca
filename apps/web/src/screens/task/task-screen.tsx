import type { ReactNode } from "react";

export default function TaskScreen({ id }: { id: string }): ReactNode {
  return <h1>{id}</h1>;
}
