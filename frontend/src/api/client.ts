import createClient from "openapi-fetch";
import type { components, paths } from "./schema.gen";

export type Schemas = components["schemas"];

export const api = createClient<paths>();

/** Request options for a route that has an id in its path. */
export const byId = (id: number) => ({ params: { path: { id } } });

class ApiError extends Error {
  /** The HTTP status, or 0 when the server did not answer. */
  readonly status: number;
  readonly problem: Partial<Schemas["Problem"]>;

  constructor(message: string, status: number, problem: ApiError["problem"] = {}) {
    super(message);
    this.status = status;
    this.problem = problem;
  }
}

/** The field that an error blames and what is wrong with it, so that a page can advise by its own labels. */
export function fieldFault(error: unknown): { field: string; cause: string } | null {
  if (!(error instanceof ApiError) || !error.problem.field) return null;
  return { field: error.problem.field, cause: error.problem.cause ?? error.message };
}

/** Whether the server refused because a function has been edited since it played. */
export const isCodeChanged = (error: unknown) =>
  error instanceof ApiError && error.problem.code === "code_changed";

/** Whether the server refused with this HTTP status. */
export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

/** Whether trying again could help. */
export function isPassing(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 0 || error.status >= 500;
}

/** The answer's data. A problem is thrown as an ApiError whose message is the server's own sentence. */
export async function unwrap<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>) {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError("The server did not answer. Check that PD Arena is running, then try again.", 0);
  });
  if (response.ok) return data as T;
  const problem: ApiError["problem"] = error && typeof error === "object" ? error : {};
  throw new ApiError(
    typeof problem.detail === "string"
      ? problem.detail
      : `The server answered ${response.status}. Its log gives the cause.`,
    response.status,
    problem,
  );
}

/** Request options that send a file's own bytes, so that the server can tell its encoding. */
export function fileBody(file: Blob, contentType: string) {
  return { body: "", bodySerializer: () => file, headers: { "Content-Type": contentType } };
}
