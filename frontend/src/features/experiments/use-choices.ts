import { getRouteApi } from "@tanstack/react-router";
import type { ExperimentSearch } from "./routes";

const route = getRouteApi("/experiments/$id");

/** What the reader has chosen to look at. It lives in the URL, so a view can be reloaded and shared. */
export function useChoices() {
  const navigate = route.useNavigate();
  const choose = (changes: ExperimentSearch) =>
    navigate({ search: (old) => ({ ...old, ...changes }), replace: true, resetScroll: false });
  return [route.useSearch(), choose] as const;
}
