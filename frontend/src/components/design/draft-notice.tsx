import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { Drafting } from "@/hooks/use-draft";

/** Says when a form holds a draft from an earlier visit, or has let one go. */
export function DraftNotice({ restored, outdated, discard, bringBack }: Drafting) {
  const button = (label: string, onClick: () => void) => (
    <Button size="sm" onClick={onClick}>
      {label}
    </Button>
  );
  if (outdated) {
    return (
      <Notice tone="caution" action={button("Use my draft", bringBack)}>
        The original has changed since you began your draft. The form shows it as it is now.
      </Notice>
    );
  }
  if (!restored) return null;
  return (
    <Notice tone="accent" action={button("Start afresh", discard)}>
      Your unsaved draft was restored.
    </Notice>
  );
}
