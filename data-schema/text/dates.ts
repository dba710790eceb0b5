import { lightFormat } from "date-fns/lightFormat";

/** The local date, as 2027-01-31. */
export const day = (time: number): string => lightFormat(time, "yyyy-MM-dd");

/** The local date and time, as 2027-01-31 14:05. */
export const minute = (time: number): string => lightFormat(time, "yyyy-MM-dd HH:mm");
