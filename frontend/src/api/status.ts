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

/** Whether a run is on its way, and needs no Resume to go on. */
export const isActive = (status: string) => ["queued", "running", "waiting"].includes(status);
export const isResumable = (status: string) => ["paused", "failed", "cancelled"].includes(status);
/** Whether a run has stopped for another reason than a pause. It may still be resumable. */
export const isEnded = (status: string) => ["completed", "failed", "cancelled"].includes(status);

/** How often to ask for a run again. A stopped one may still get a reply, or be resumed elsewhere. */
export function pollUntilCompleted({ state }: { state: { data?: { status: string } } }) {
  const status = state.data?.status ?? "";
  return isActive(status) ? 700 : isResumable(status) && 2500;
}
