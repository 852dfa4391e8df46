import { useMutation } from "@tanstack/react-query";
import { Film } from "lucide-react";
import { api, unwrap } from "@/api/client";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { useWatchMatch } from "@/hooks/use-watch-match";

export function RecordedCard() {
  const watch = useWatchMatch();
  const load = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/matches/recorded")),
    onSuccess: (match) => watch(match),
  });
  return (
    <Card
      title="See a real model reason"
      description="A recorded match, with every prompt and reply. It needs no key."
    >
      <Button icon={Film} busy={load.isPending} onClick={() => load.mutate()}>
        Watch the recording
      </Button>
    </Card>
  );
}
