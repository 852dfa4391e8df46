import { api, unwrap } from "@/api/client";
import type { Design } from "@/api/types";
import { useLiveAnswer } from "./use-live-answer";

/** Asks the server what a design would take, and again when it changes. Null asks nothing. */
export function useEstimate(design: Design | null) {
  return useLiveAnswer("estimate", design, (body) =>
    unwrap(api.POST("/api/v1/experiments/estimate", { body })),
  );
}
