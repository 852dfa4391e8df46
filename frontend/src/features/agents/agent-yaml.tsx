import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { api, unwrap } from "@/api/client";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Loaded } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";

export function AgentYaml({ slug }: { slug: string }) {
  const yaml = useQuery({
    queryKey: ["agents", slug, "yaml"],
    queryFn: () =>
      unwrap(api.GET("/api/v1/agents/{slug}/yaml", { params: { path: { slug } }, parseAs: "text" })),
  });
  const save = (
    <a
      href={`/api/v1/agents/${encodeURIComponent(slug)}/yaml`}
      download={`${slug}.yaml`}
      className={buttonStyle("secondary", "sm")}
    >
      <Download />
      Download
    </a>
  );
  return (
    <Card title="As a file" description="Importing it gives the same agent." actions={save}>
      <Loaded query={yaml}>{(text) => <TextBlock file label={`${slug}.yaml`} text={text} />}</Loaded>
    </Card>
  );
}
