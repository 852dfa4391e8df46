import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isCodeChanged } from "@/api/client";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { toast } from "@/components/ui/toast";

export const MIXED_CODE =
  "An agent’s code has changed since it played here. What has been played stays, and the rest is played by the new code. The page will carry a warning.";

type Props = {
  onResume: (query: { changed_code?: true }) => Promise<unknown>;
  disabled?: boolean;
  children: ReactNode;
};

/** Resumes a match or an experiment. It asks first if a function has been edited since it played there. */
export function ResumeButton({ onResume, disabled, children }: Props) {
  const [asking, ask] = useState(false);
  const resume = useMutation({
    mutationFn: () => onResume({}),
    onError: (error) => (isCodeChanged(error) ? ask(true) : toast(error.message, "danger")),
    meta: { inline: true },
  });
  return (
    <>
      <Button
        variant="primary"
        icon={Play}
        disabled={disabled}
        busy={resume.isPending}
        onClick={() => resume.mutate()}
      >
        {children}
      </Button>
      {asking && (
        <ConfirmDialog
          title="Go on with changed code?"
          description={MIXED_CODE}
          yes="Go on with the new code"
          no="Not now"
          variant="primary"
          onConfirm={() => onResume({ changed_code: true })}
          onClose={() => ask(false)}
        />
      )}
    </>
  );
}
