import { parentPort, workerData } from "node:worker_threads";
import { type JobQueue, takeJobs } from "./job-queue.ts";
import { readSession } from "./read-session.ts";

const queue = workerData as JobQueue;
for (const [job] of takeJobs(queue)) parentPort?.postMessage(JSON.stringify(readSession(queue.root, job)));
