/** A probe and a comprehension check are both a run of questions, put to one persona. */
import { queryOptions } from "@tanstack/react-query";
import { api, byId, type Schemas, unwrap } from "@/api/client";
import { pollUntilCompleted } from "@/api/status";

/** As the API and the pages name it in their paths. */
export type RunType = "probes" | "checks";
export type Probe = Schemas["ProbePublic"];

export const RUN_TYPES = {
  probes: {
    noun: "probe",
    title: "Probe",
    about:
      "Asks for its move in every short history, with the real round prompt. The answers show which rule it follows, and are saved as a policy that plays like it for nothing.",
  },
  checks: {
    noun: "check",
    title: "Comprehension check",
    about:
      "Asks about the rules, the round and the score, with the real round prompt. A model that cannot answer is not playing the game that you set.",
  },
} as const;

/** Everything about one run has a key that starts with this. */
export const keyOf = (type: RunType, id: number) => [type, id];

export const probeQuery = (id: number) =>
  queryOptions({
    queryKey: keyOf("probes", id),
    queryFn: () => unwrap(api.GET("/api/v1/probes/{id}", byId(id))),
    refetchInterval: pollUntilCompleted,
  });

export const checkQuery = (id: number) =>
  queryOptions({
    queryKey: keyOf("checks", id),
    queryFn: () => unwrap(api.GET("/api/v1/checks/{id}", byId(id))),
    refetchInterval: pollUntilCompleted,
  });

/** The names of the known strategies that fit its table best. There are several in a tie. */
export const nearestOf = ({ nearest }: Probe) =>
  nearest.filter(({ agreement }) => agreement === nearest[0]?.agreement).map(({ name }) => name);
