/** Probes and comprehension checks are both inquiries: a list of questions put to one persona. */
import { queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api/client";
import { isActive } from "@/api/status";

export type Kind = "probes" | "checks";
export type Inquiry = Schemas["InquiryPublic"];
export type Probe = Schemas["ProbePublic"];

export const KINDS = {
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

export const byId = (id: number) => ({ params: { path: { id } } });

/** Everything about one inquiry has a key that starts with this. */
export const keyOf = (kind: Kind, id: number) => [kind, id];

export const pollWhileAsking = ({ state }: { state: { data?: { status: string } } }) =>
  isActive(state.data?.status ?? "") && 700;

export const probeQuery = (id: number) =>
  queryOptions({
    queryKey: keyOf("probes", id),
    queryFn: () => unwrap(api.GET("/api/v1/probes/{id}", byId(id))),
    refetchInterval: pollWhileAsking,
  });

export const checkQuery = (id: number) =>
  queryOptions({
    queryKey: keyOf("checks", id),
    queryFn: () => unwrap(api.GET("/api/v1/checks/{id}", byId(id))),
    refetchInterval: pollWhileAsking,
  });

/** The names of the known strategies that fit its table best. There are several in a tie. */
export const nearestOf = ({ nearest }: Probe) =>
  nearest.filter(({ agreement }) => agreement === nearest[0]?.agreement).map(({ name }) => name);
