/** Short names for the generated types. */
import type { Schemas } from "./client";

export type GameInput = Schemas["Game-Input"];
export type Machine = Schemas["Machine"];
export type MetricInfo = Schemas["MetricInfo"];
