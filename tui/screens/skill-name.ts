import { widthOf } from "../drawing/text.ts";

/** A plugin's skills differ only after its name, so that is what gives way when room is short. */
export function shortened(name: string, width: number): string {
  const excess = widthOf(name) - width;
  const colon = name.lastIndexOf(":");
  if (excess <= 0 || colon <= 1) return name;
  const prefix = Array.from(name.slice(0, colon));
  return `${prefix.slice(0, Math.max(0, prefix.length - excess - 1)).join("")}…${name.slice(colon)}`;
}
