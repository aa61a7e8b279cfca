import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { takeKeyFromAddress } from "./api/client.ts";
import { queries } from "./api/queries.ts";
import { App } from "./shell/app.tsx";
import { dropSecondClicks } from "./shell/double-click.ts";

const root = document.getElementById("root");
if (!root) throw new Error("index.html must have an element with the id root.");

takeKeyFromAddress();
dropSecondClicks();
createRoot(root).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
