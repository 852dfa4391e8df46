import { useState } from "react";
import { remember } from "@/lib/storage";
import { useKeptState } from "./use-kept-state";

export type Drafting = Omit<ReturnType<typeof useDraft>, "draft" | "setDraft">;

/**
 * Unsaved changes to `source`, which outlive a reload of this tab. They apply only while the source is as it
 * was when they were made, so they never overwrite what was saved since. Show a DraftNotice with the form.
 */
export function useDraft<T>(name: string, source: T) {
  const key = `draft.${name}`;
  const base = JSON.stringify(source);
  const [kept, keep, discard] = useKeptState<{ base: string; value: T } | null>(key, null);
  const [opened, setOpened] = useState({ key, kept });
  if (opened.key !== key) setOpened({ key, kept });

  const applies = kept?.base === base;
  const setDraft = (value: T) => (JSON.stringify(value) === base ? discard() : keep({ base, value }));
  if (opened.kept && !kept && opened.key === key) setOpened({ key, kept });
  return {
    draft: applies ? kept.value : source,
    setDraft,
    /** The form opened with changes from an earlier visit. */
    restored: applies && opened.kept?.base === base,
    /** The source has changed, so the form shows it without the changes. */
    outdated: kept !== null && !applies,
    bringBack() {
      if (kept) setDraft(kept.value);
    },
    discard,
    /** For a draft that has been used. The form keeps showing it while the next page loads. */
    end: () => remember("sessionStorage", key, null),
  };
}
