export type Grade = "good" | "warn" | "bad";

export const gradeOf = (score: number): Grade => (score >= 80 ? "good" : score >= 60 ? "warn" : "bad");
