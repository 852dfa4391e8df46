import { Trophy } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty } from "@/components/ui/states";
import { Td, Th } from "@/components/ui/table";
import { toCsv } from "@/lib/csv";
import { download, fileStem } from "@/lib/download";
import { number, percent } from "@/lib/format";
import { nameNearest, plainName } from "@/lib/strategy-words";
import { hasSecret, type Room } from "./room";
import { Veil } from "./veil";

export function Standings({ room }: { room: Room }) {
  const ranked = room.students
    .flatMap(({ nickname, state, standing }) =>
      standing ? { nickname, left: state === "left", ...standing } : [],
    )
    .sort((a, b) => a.rank - b.rank);
  if (ranked.length === 0) {
    return (
      <Card className="min-h-80 text-xl">
        <Empty title="No round has been played" icon={Trophy}>
          The standings fill in as the class plays.
        </Empty>
      </Card>
    );
  }

  function save() {
    const rows = ranked.map(({ rank, nickname, score, rounds, cooperation, nearest, left }) => ({
      rank,
      nickname,
      score,
      rounds,
      cooperation,
      nearest: nearest.join(" "),
      left,
    }));
    const file = new Blob([toCsv(rows)], { type: "text/csv;charset=utf-8" });
    download(`${fileStem(room.name) || "room"}-standings.csv`, file);
  }

  return (
    <Card
      title="Standings"
      description={`By score over all stages.${room.status === "playing" ? " Nearest strategies are worked out when the stage ends." : ""}`}
      actions={
        <Button variant="ghost" size="sm" aria-label="Download Standings as CSV" onClick={save}>
          CSV
        </Button>
      }
    >
      <Veil veiled={hasSecret(room)} what="The classmates’ scores">
        <div className="-m-4 sm:text-2xl sm:[&_td]:py-1.5 sm:[&_th]:text-base">
          <PagedTable
            label="Standings"
            rows={ranked}
            size={8}
            head={
              <>
                <Th numeric>Rank</Th>
                <Th className="w-full">Student</Th>
                <Th numeric>Score</Th>
                <Th numeric>Cooperated</Th>
                <Th>Nearest strategy</Th>
              </>
            }
          >
            {({ rank, nickname, left, score, cooperation, nearest }) => (
              <>
                <Td numeric className="text-muted">
                  {number(rank)}
                </Td>
                <Td className="min-w-32 max-w-0">
                  <div className="flex items-center gap-2">
                    <span className="truncate font-medium">{nickname}</span>
                    {left && <Badge>Left</Badge>}
                  </div>
                </Td>
                <Td numeric className="font-semibold">
                  {number(score)}
                </Td>
                <Td numeric>{percent(cooperation)}</Td>
                <Td className="whitespace-nowrap sm:text-xl" title={nearest.map(plainName).join("; ")}>
                  {nameNearest(nearest) || "–"}
                </Td>
              </>
            )}
          </PagedTable>
        </div>
      </Veil>
    </Card>
  );
}
