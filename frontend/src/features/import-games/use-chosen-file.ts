import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useKeptState } from "@/hooks/use-kept-state";
import { remember } from "@/lib/storage";
import { forgetFile, keepFile, keptFile } from "./kept-file";

export const isZip = (file: File) => /\.zip$/i.test(file.name);

/** A page's chosen file with the choices made about it. Both outlive a reload. */
export function useChosenFile<T extends object>(page: string, firstChoices: (file: File) => T) {
  const [draft, setDraft, endDraft] = useKeptState<({ key: number } & T) | null>(page, null);
  const [refusal, setRefusal] = useState<string>();
  const queryClient = useQueryClient();
  const { data: file, isLoading } = useQuery({
    queryKey: ["import-file", draft?.key],
    queryFn: draft ? async () => (await keptFile(draft.key)) ?? null : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
  });
  function choose([file]: File[]) {
    if (!file) return;
    const [limit, advice] = isZip(file)
      ? [200, "Unzip it, and give the folder to the pd-arena command."]
      : [100, "Split it by match."];
    if (file.size > limit * 2 ** 20)
      return setRefusal(`${file.name} is over the limit of ${limit} MB. ${advice}`);
    const key = Date.now();
    keepFile(key, file);
    queryClient.setQueryData(["import-file", key], file);
    setRefusal(undefined);
    setDraft({ key, ...firstChoices(file) });
  }
  const chosen = draft &&
    file && {
      file,
      draft,
      change: (choices: T) => setDraft({ ...draft, ...choices }),
      discard() {
        forgetFile(draft.key);
        endDraft();
      },
      finish() {
        forgetFile(draft.key);
        remember("sessionStorage", page, null); // the form stays while the next page loads
      },
    };
  return { chosen, choose, refusal, isLoading };
}
