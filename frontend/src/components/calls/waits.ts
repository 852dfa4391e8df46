import type { Schemas } from "@/api/client";
import { number } from "@/lib/format";

type PendingCall = Schemas["PendingCall"];

const SLOW_SECONDS = 10;

/** Whether a call is worth a notice: it has failed, or has taken long. */
export const isSlow = (call: PendingCall) => call.error !== null || call.seconds >= SLOW_SECONDS;

/** `place` follows the model's name, as " in round 3" does. */
export function describeWait(call: PendingCall, place: string): string {
  const { model, tries, in_flight, seconds, timeout_seconds, error } = call;
  const why = error?.cause ?? error?.message;
  const state = in_flight
    ? `try ${tries} has taken ${number(seconds, 0)} s of at most ${number(timeout_seconds)} s.`
    : `try ${tries} failed, and try ${tries + 1} follows after a pause.`;
  return `Waiting for ${model}${place}: ${state}${why ? ` Last error: ${why}` : ""}`;
}
