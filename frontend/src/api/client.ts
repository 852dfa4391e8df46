import createClient from "openapi-fetch";
import type { components, paths } from "./schema.gen";

export type Schemas = components["schemas"];

export const api = createClient<paths>();

class ApiError extends Error {
  /** The HTTP status, or 0 when the server did not answer. */
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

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
  const detail = error && typeof error === "object" && "detail" in error ? error.detail : undefined;
  throw new ApiError(
    typeof detail === "string" ? detail : `The server answered ${response.status}. Its log gives the cause.`,
    response.status,
  );
}

/** Request options that send a file's own bytes, so that the server can tell its encoding. */
export function fileBody(file: Blob, contentType: string) {
  return { body: "", bodySerializer: () => file, headers: { "Content-Type": contentType } };
}
