import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { faint, fitted, type Span, sentence, spread, toned, widthOf } from "../drawing/text.ts";
import { type Binding, bindingsIn, modeOf, type Situation } from "../input/keys.ts";

/** These stay at the right, however little room there is. */
const PINNED = ["?", "q"];

const hintsOf = (bindings: readonly Binding[]): Span[] =>
  bindings.flatMap(({ label, hint }, index) => [
    toned("accent", `${index > 0 ? "  " : ""}${label}`),
    faint(` ${hint}`),
  ]);

function footerText(situation: Situation, width: number): string {
  const { state, view } = situation;
  if (state.notice) return fitted(sentence(state.notice.text, state.notice.tone), width);
  const mode = modeOf(state);
  const usable = bindingsIn(mode).filter(({ hint, whyNot }) => hint && !whyNot?.(situation));
  if (mode === "waiting") return spread(faint("Working…"), hintsOf(usable), width);
  if (mode === "filter") {
    return spread([toned("accent", "/"), view.position.filter, toned("current", " ")], hintsOf(usable), width);
  }
  const pinned = hintsOf(usable.filter(({ label }) => PINNED.includes(label)));
  const others = usable.filter(({ label }) => !PINNED.includes(label));
  while (widthOf([...hintsOf(others), "  ", ...pinned]) > width && others.length > 0) others.pop();
  return spread(hintsOf(others), pinned, width);
}

export const Footer = ({ situation }: { readonly situation: Situation }): ReactNode => (
  <Box paddingX={1} height={1} flexShrink={0}>
    <Text wrap="truncate">{footerText(situation, situation.state.size.width - 2)}</Text>
  </Box>
);
