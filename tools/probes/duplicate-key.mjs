// Renders and reorders a list under act(), with a duplicate key. It sits here to find this package's React.
import { Window } from "happy-dom";

const window = new Window();
Object.assign(globalThis, { window, document: window.document, IS_REACT_ACT_ENVIRONMENT: true });
globalThis.navigator ??= window.navigator;
// React DOM looks for a window as it loads.
const { act, createElement } = await import("react");
const { createRoot } = await import("react-dom/client");

const container = window.document.createElement("ul");
const root = createRoot(container);
const lists = [
  ["a", "a", "b"],
  ["b", "a", "a"],
];
let keys = [];
for (let render = 0; render < 20; render++) {
  keys = lists[render % 2];
  await act(async () => root.render(keys.map((key) => createElement("li", { key }, key))));
}
console.log(JSON.stringify({ items: keys.length, nodes: container.children.length }));
await act(async () => root.unmount());
await window.happyDOM.close();
