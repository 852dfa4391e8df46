/** Short names for the generated types. */
import type { Schemas } from "./client";

export type Agent = Schemas["LlmAgentPublic"] | Schemas["PolicyAgentPublic"] | Schemas["OwnAgentPublic"];
export type AgentInput = Schemas["LlmAgent-Input"] | Schemas["PolicyAgent-Input"];
export type Call = Schemas["CallPublic"];
export type Design = Schemas["Design-Input"];
export type Entrant = Schemas["Entrant"];
export type GameInput = Schemas["Game-Input"];
export type Machine = Schemas["Machine"];
export type Match = Schemas["MatchPublic"];
export type MetricInfo = Schemas["MetricInfo"];
export type ModelChoice = Schemas["ModelChoice-Input"];
export type Opponent = Schemas["Opponent"];
export type OwnAgent = Schemas["OwnAgent"];
export type Persona = Schemas["LlmAgentPublic"];
export type Policy = Schemas["PolicyAgentPublic"];
export type Providers = Schemas["Providers"];
/** A probe, a comprehension check or an exchange of a test chat. */
export type QuestionRun = Schemas["InquiryPublic"];
export type Round = Schemas["Round"];
export type Templates = Schemas["Templates-Input"];
export type Usage = Schemas["Usage"];

export const SEATS = ["a", "b"] as const;
export type Seat = (typeof SEATS)[number];
