import { useState } from "react";
import { recall, remember } from "@/lib/storage";

/**
 * State that outlives a reload of this tab, such as a view's settings. Until it is first set it follows
 * `initial`, and each key has a value of its own. The third result forgets what was kept.
 */
export function useKeptState<T>(key: string, initial: T) {
  const read = () => ({ key, value: JSON.parse(recall("sessionStorage", key) ?? "null") as T | null });
  const [state, setKept] = useState(read);
  const kept = state.key === key ? state : read();
  if (kept !== state) setKept(kept);

  function keep(value: T | null) {
    remember("sessionStorage", key, value === null ? null : JSON.stringify(value));
    setKept({ key, value });
  }
  return [kept.value ?? initial, (value: T) => keep(value), () => keep(null)] as const;
}
