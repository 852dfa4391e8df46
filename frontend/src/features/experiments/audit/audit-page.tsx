import { useQueryClient } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { MessageSquareOff, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { PageHeader } from "@/components/ui/page-header";
import { Empty, LoadedPage } from "@/components/ui/states";
import { Warnings } from "@/components/ui/warnings";
import { plural } from "@/lib/format";
import { DrawCard } from "./draw-card";
import { Labelling } from "./labelling";
import { labelledIn, refreshAudit } from "./sample";
import { SheetCard } from "./sheet-card";
import { useLabels } from "./use-labels";

const route = getRouteApi("/experiments/$id/audit");

/** It asks for nothing that tells how a reply was read. */
export function AuditPage() {
  const id = Number(route.useParams().id);
  const queryClient = useQueryClient();
  const navigate = route.useNavigate();
  const { sample: query, saving, give } = useLabels(id);
  const [discarding, setDiscarding] = useState(false);
  const backToFirstOpen = async () => {
    await refreshAudit(queryClient, id);
    await navigate({ search: {}, replace: true, resetScroll: false });
  };
  const discard = async () => {
    await unwrap(api.DELETE("/api/v1/experiments/{id}/audit", byId(id)));
    await backToFirstOpen();
  };
  const experiment = {
    to: "/experiments/$id",
    params: { id: String(id) },
    search: { tab: "audit" },
  } as const;

  return (
    <LoadedPage title={`Audit of experiment ${id}`} list="/experiments" query={query}>
      {(sample) => (
        <>
          <PageHeader
            title="Audit the reader"
            parent={
              <>
                <Link to="/experiments">Experiments</Link> / <Link {...experiment}>{sample.name}</Link>
              </>
            }
            description="Say which move each reply states. The reader’s answers stay hidden, and no played move changes."
          />
          <Warnings of={sample.warnings} />
          {sample.replies === 0 ? (
            <Card>
              <Empty
                title="No replies to audit"
                icon={MessageSquareOff}
                action={
                  <Link {...experiment} className={buttonStyle()}>
                    Back to the experiment
                  </Link>
                }
              >
                This experiment holds no reply of a model to a request for a move.
              </Empty>
            </Card>
          ) : sample.items.length === 0 ? (
            <div className="max-w-xl">
              <DrawCard sample={sample} onDrawn={backToFirstOpen} />
            </div>
          ) : (
            <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_20rem]">
              <Labelling sample={sample} saving={saving} onLabel={give} />
              <div className="flex min-w-0 flex-col gap-4">
                <SheetCard id={id} onStored={backToFirstOpen} />
                {sample.items.length < sample.replies && (
                  <DrawCard sample={sample} onDrawn={backToFirstOpen} />
                )}
                <Button
                  variant="ghost"
                  icon={Trash2}
                  className="self-start"
                  onClick={() => setDiscarding(true)}
                >
                  Discard the audit
                </Button>
              </div>
            </div>
          )}
          {discarding && (
            <ConfirmDialog
              title="Discard the audit?"
              description={`The sample and its ${plural(labelledIn(sample), "label")} are deleted, and the results lose the error rate. The experiment stays as it is.`}
              yes="Discard"
              no="Keep"
              onConfirm={discard}
              onClose={() => setDiscarding(false)}
            />
          )}
        </>
      )}
    </LoadedPage>
  );
}
