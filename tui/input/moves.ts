import { projectChoices } from "../dialogs.ts";
import { lastScroll, type Pane } from "../layout.ts";
import type { Position } from "../state.ts";
import type { Store } from "../store.ts";
import { tabsOf, type View } from "../view.ts";

const clamp = (value: number, most: number): number => Math.max(0, Math.min(value, most));

export function reposition(store: Store, { place, position }: View, changes: Partial<Position>): void {
  store.set({ scroll: 0, positions: { ...store.state().positions, [place]: { ...position, ...changes } } });
}

/** `panes` are those on show. */
export function scroll(store: Store, panes: readonly Pane[], by: number): void {
  const pane = panes.find(({ scrolls }) => scrolls);
  const last = pane ? lastScroll(pane) : 0;
  store.set({ scroll: clamp(Math.min(store.state().scroll, last) + by, last) });
}

/** Moves the selection, or scrolls where there is no list. */
export function move(store: Store, view: View, panes: () => readonly Pane[], by: number): void {
  const state = store.state();
  if (state.dialog?.kind === "projects") {
    store.set({ dialog: { ...state.dialog, index: clamp(state.dialog.index + by, projectChoices(state).length - 1) } });
  } else if (state.dialog || view.isPage) {
    scroll(store, panes(), by);
  } else {
    const index = clamp(view.index + by, view.rows.length - 1);
    reposition(store, view, { index, id: view.rows[index]?.id });
  }
}

/** Counts round, so that the tab after the last is the first. */
export function showTab(store: Store, position: number): void {
  const state = store.state();
  const { length } = tabsOf(state).screens;
  const tab = (position + length) % length;
  store.set({ scroll: 0, isZoomed: false, ...(state.skill ? { skill: { ...state.skill, tab } } : { tab }) });
}

export function open(store: Store, view: View): void {
  const { screen, row, index } = view;
  const key = row && screen.opens?.(row);
  reposition(store, view, { index, id: row?.id });
  store.set(key ? { skill: { key, tab: 0 } } : { isZoomed: true });
}

/** Undoes one step: the enlarged preview, then the filter, then the open skill. */
export function goBack(store: Store, view: View): void {
  const { isZoomed, isFiltering } = store.state();
  if (isZoomed) {
    store.set({ isZoomed: false, scroll: 0 });
  } else if (isFiltering || view.position.filter) {
    reposition(store, view, { filter: "", id: view.row?.id });
    store.set({ isFiltering: false });
  } else store.set({ skill: undefined, scroll: 0 });
}
