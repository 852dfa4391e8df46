/** Short names for the generated types. */
import type { Schemas } from "./client";

export type Agent = Schemas["LlmAgentPublic"] | Schemas["PolicyAgentPublic"];
export type AgentInput = Schemas["LlmAgent-Input"] | Schemas["PolicyAgent-Input"];
export type Call = Schemas["CallPublic"];
export type Design = Schemas["Design-Input"];
export type Entrant = Schemas["Entrant"];
export type GameInput = Schemas["Game-Input"];
export type Machine = Schemas["Machine"];
export type Match = Schemas["MatchPublic"];
export type MetricInfo = Schemas["MetricInfo"];
export type ModelChoice = Schemas["ModelChoice-Input"];
export type Persona = Schemas["LlmAgentPublic"];
export type Providers = Schemas["Providers"];
export type Round = Schemas["Round"];
export type Usage = Schemas["Usage"];

export const SEATS = ["a", "b"] as const;
export type Seat = (typeof SEATS)[number];
