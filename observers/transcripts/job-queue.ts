import type { SessionJob } from "./read-session.ts";

/** Sessions to read, shared by several threads. */
export interface JobQueue {
  readonly root: string;
  readonly jobs: readonly SessionJob[];
  /** Shared memory that holds the index of the next job. */
  readonly next: Int32Array;
}

/** Takes jobs until none is left, with the index of each. No two threads get the same one. */
export function* takeJobs({ jobs, next }: JobQueue): Generator<readonly [SessionJob, number]> {
  for (let index = Atomics.add(next, 0, 1); index < jobs.length; index = Atomics.add(next, 0, 1)) {
    yield [jobs[index] as SessionJob, index];
  }
}
