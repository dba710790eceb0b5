// The build gives Ink this in place of `yoga-layout`, which loads itself with a top-level await.
import { loadYoga, type Yoga } from "yoga-layout/load";

let engine: Yoga | undefined;

export { engine as default };

/** Ink can render once this is done. */
export async function loadLayoutEngine(): Promise<void> {
  engine = await loadYoga();
}
