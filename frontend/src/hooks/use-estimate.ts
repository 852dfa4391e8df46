import { api, unwrap } from "@/api/client";
import type { Design } from "@/api/types";
import { useLiveAnswer } from "./use-live-answer";

export function useEstimate(design: Design | null) {
  return useLiveAnswer("estimate", design, (body) =>
    unwrap(api.POST("/api/v1/experiments/estimate", { body })),
  );
}
