import { openAnswers } from "./answers.ts";
import type { Backend, Report } from "./backend.ts";
import { wrapped } from "./drawing/text.ts";
import { initialState, type Size, type State } from "./state.ts";
import cellWidth from "./terminal/cell-width.ts";
import { type View, viewOf } from "./view.ts";

/** The state lives outside React, so that each of several keys in one read sees what the one before it did. */
export interface Store {
  readonly backend: Backend;
  state(): State;
  /** Undefined until the history is loaded. */
  view(): View | undefined;
  set(changes: Partial<State>): void;
  subscribe(listener: () => void): () => void;
  /** A report as lines of at most `width` cells. */
  linesOf(report: Report, width: number): readonly string[];
}

export function openStore(backend: Backend, size: Size): Store {
  let state = initialState(size);
  let view: View | undefined;
  const listeners = new Set<() => void>();
  const layouts = new WeakMap<Report, { width: number; lines: string[] }>();

  const store: Store = {
    backend,
    state: () => state,
    view() {
      view ??= state.snapshot && viewOf({ state, snapshot: state.snapshot, ask: answers.ask, linesOf: store.linesOf });
      return view;
    },
    set(changes) {
      [state, view] = [{ ...state, ...changes }, undefined];
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    linesOf(report, width) {
      const known = layouts.get(report);
      if (known?.width === width) return known.lines;
      const lines = wrapped(backend.layOut(report, width, cellWidth).trimEnd(), width);
      layouts.set(report, { width, lines });
      return lines;
    },
  };

  /** New data may reorder a list, so the selection is first tied to the row that it is on. */
  function receive(change: () => void, changes: Partial<State> = {}): void {
    const { place, position, row, index = 0 } = store.view() ?? {};
    const pinned = place && position && row && { [place]: { ...position, id: row.id, index } };
    change();
    store.set({ ...changes, positions: { ...state.positions, ...pinned } });
  }
  const answers = openAnswers(backend, receive);
  backend.subscribe(
    (snapshot) => receive(answers.expire, { snapshot }),
    (text) => store.set({ notice: { text, tone: "bad" } }),
  );
  return store;
}
