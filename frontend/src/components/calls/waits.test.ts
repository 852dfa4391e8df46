import { expect, test } from "vitest";
import { describeWait, isSlow } from "./waits";

const call = {
  owner_id: 1,
  round: 3,
  seat: "a",
  model: "m",
  tries: 1,
  in_flight: true,
  seconds: 41.2,
  timeout_seconds: 120,
  error: null,
};

test("a call is worth a notice once it is slow or has failed", () => {
  const failed = { ...call, seconds: 1, in_flight: false, error: { code: "timeout", message: "No answer." } };
  expect([{ ...call, seconds: 1 }, call, failed].map(isSlow)).toEqual([false, true, true]);
  expect(describeWait(call, " in round 3")).toBe(
    "Waiting for m in round 3: try 1 has taken 41 s of at most 120 s.",
  );
  expect(describeWait(failed, "")).toBe(
    "Waiting for m: try 1 failed, and try 2 follows after a pause. Last error: No answer.",
  );
});
