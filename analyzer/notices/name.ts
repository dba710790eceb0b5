import { oneLine } from "../../data-schema/text/printable.ts";
import type { Skill } from "../library/model.ts";

const LONGEST_NAME = 80;

export const nameOf = ({ label }: Skill): string => oneLine(label, LONGEST_NAME);
