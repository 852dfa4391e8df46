import type { Schemas } from "@/api/client";
import { Notice } from "@/components/ui/notice";
import { type Wording, wordFault } from "./faults";

type Props = Wording & { of: Error | Schemas["Reason"] | null | undefined };

/** A form's error, if it has one, in the form's own words. */
export function FaultNotice({ of, ...wording }: Props) {
  return of && <Notice tone="danger">{wordFault(of, wording)}</Notice>;
}
