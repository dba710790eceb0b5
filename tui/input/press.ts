import type { Store } from "../store.ts";
import { bindingsIn, modeOf, type Situation } from "./keys.ts";
import { reposition } from "./moves.ts";

/** The text after `key`, or undefined if that key does not edit. */
function edited(text: string, key: string): string | undefined {
  if (key === "backspace") return Array.from(text).slice(0, -1).join("");
  if (key === "ctrl-u") return "";
  return Array.from(key).length === 1 ? text + key : undefined;
}

/** Gives the key to the filter or the note, if one is being typed and the key edits it. */
function type({ store, state, view }: Situation, key: string): boolean {
  const { dialog } = state;
  const mode = modeOf(state);
  const filter = mode === "filter" ? edited(view.position.filter, key) : undefined;
  if (filter !== undefined) reposition(store, view, { filter, id: undefined, index: 0 });
  const note = mode === "note" && dialog?.kind === "confirm" ? edited(dialog.note, key) : undefined;
  if (note !== undefined && dialog?.kind === "confirm") store.set({ dialog: { ...dialog, note } });
  return (filter ?? note) !== undefined;
}

/** Does what one key does in the current state. */
export function press(store: Store, key: string, quit: () => void): void {
  if (store.state().notice) store.set({ notice: undefined });
  if (key === "esc") store.set({ typeahead: [] });
  const [state, view] = [store.state(), store.view()];
  if (key === "ctrl-c" || (key === "q" && !view)) quit();
  if (!view) return;

  const situation = { store, state, view, quit };
  const mode = modeOf(state);
  const binding = bindingsIn(mode).find(({ keys }) => keys.includes(key));
  const mustWait =
    mode === "waiting" || state.typeahead.length > 0 || (mode === "browse" && view.isLoading && binding?.needsRows);
  if (mustWait && key !== "esc") {
    store.set({ typeahead: [...state.typeahead, key] });
  } else if (!type(situation, key)) {
    const whyNot = binding?.whyNot?.(situation);
    if (whyNot) store.set({ notice: { text: whyNot, tone: "warn" } });
    else binding?.run(situation, binding.keys.indexOf(key));
  }
}

/** Presses the keys that had to wait, unless they would answer something that the person has not seen. */
export function catchUpOnKeys(store: Store, quit: () => void): void {
  const state = store.state();
  const mode = modeOf(state);
  if (state.typeahead.length === 0 || mode === "waiting" || store.view()?.isLoading) return;
  store.set({ typeahead: [] });
  if (mode !== "confirm" && mode !== "refused") for (const key of state.typeahead) press(store, key, quit);
}
