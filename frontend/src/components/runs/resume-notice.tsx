import { useOwnAgents } from "@/api/own-agents";
import type { OwnAgent } from "@/api/types";
import { Notice } from "@/components/ui/notice";

type Props = { elsewhere: string | null | undefined; agents: Record<string, OwnAgent> };

/** Says where to resume a run whose own agents this server lacks, or that their code has changed. */
export function ResumeNotice({ elsewhere, agents }: Props) {
  const { absent, changed } = useOwnAgents(agents);
  if (!elsewhere) return null;
  return (
    <Notice>
      {absent.length === 0 && changed.length > 0
        ? `The code of “${changed.join("” and “")}” has changed since it played here. Resuming asks whether to go on with the new code.`
        : elsewhere}
    </Notice>
  );
}
