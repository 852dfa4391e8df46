import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { api, byId, fileBody, unwrap } from "@/api/client";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { DropZone } from "@/components/ui/drop-zone";
import { Notice } from "@/components/ui/notice";
import { number } from "@/lib/format";

export function SheetCard({ id, onStored }: { id: number; onStored: () => Promise<unknown> }) {
  const upload = useMutation({
    mutationFn: (file: File) =>
      unwrap(
        api.POST("/api/v1/experiments/{id}/audit/sheet", { ...byId(id), ...fileBody(file, "text/csv") }),
      ),
    onSuccess: onStored,
    meta: { inline: true },
  });
  return (
    <Card
      title="Or use a spreadsheet"
      description="Fill the column “move” with C, D or N. A filled cell replaces the label here, and an empty one keeps it."
    >
      <a href={`/api/v1/experiments/${id}/audit/sheet`} download className={buttonStyle()}>
        <Download />
        Download the sheet
      </a>
      <DropZone accept=".csv,.tsv,.txt,.xlsx" onFiles={([file]) => file && upload.mutate(file)}>
        {upload.isPending ? "Reading the sheet…" : "Drop the filled sheet, or choose it"}
      </DropZone>
      {upload.error && <Notice tone="danger">{upload.error.message} Nothing was stored.</Notice>}
      {upload.data && (
        <Notice tone="accent">
          Labels: {number(upload.data.added)} new, {number(upload.data.changed)} changed,{" "}
          {number(upload.data.unchanged)} as before.
        </Notice>
      )}
    </Card>
  );
}
