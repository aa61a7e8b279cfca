import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries.ts";
import { App } from "./shell/app.tsx";

const root = document.getElementById("root");
if (!root) throw new Error("index.html must have an element with the id root.");

createRoot(root).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
