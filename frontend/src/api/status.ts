/** The states of a match or an experiment. The server may add more, so the tests below take any string. */

export const STATUSES = [
  "queued",
  "running",
  "waiting",
  "paused",
  "failed",
  "completed",
  "cancelled",
] as const;

export type Status = (typeof STATUSES)[number];

export const isActive = (status: string) => ["queued", "running", "waiting"].includes(status);
export const isResumable = (status: string) => ["paused", "failed", "cancelled"].includes(status);
export const isEnded = (status: string) => ["completed", "failed", "cancelled"].includes(status);
