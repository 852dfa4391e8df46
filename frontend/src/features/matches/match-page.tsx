import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import clsx from "clsx";
import { useMemo } from "react";
import { isPassing } from "@/api/client";
import { matchQuery } from "@/api/matches";
import { isEnded, isResumable } from "@/api/status";
import { type Match, SEATS } from "@/api/types";
import { OriginBadge, SimulatedBadge, StatusBadge } from "@/components/runs/status-badge";
import { Card } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { LoadedPage, Loading } from "@/components/ui/states";
import { useCanAct } from "@/hooks/use-session";
import { ForkCards } from "./forks/fork-cards";
import { ForkDialog } from "./forks/fork-dialog";
import { MatchActions } from "./match-actions";
import { MatchCharts } from "./match-charts";
import { MatchDetails } from "./match-details";
import { MatchMetrics } from "./match-metrics";
import { MatchNotices } from "./match-notices";
import { Prediction } from "./prediction";
import { Projector } from "./projector";
import { RoundDialog } from "./round-dialog";
import { SeatPanel } from "./seat-panel";
import { isBeingPlayedByHand, isInRoom, isSecret } from "./seats";
import { Stage } from "./stage";
import { usePlayback } from "./use-playback";
import { usePlaybackKeys } from "./use-playback-keys";
import { useRounds } from "./use-rounds";

const route = getRouteApi("/matches/$id");

export function MatchPage() {
  const { id } = route.useParams();
  const match = useQuery({
    ...matchQuery(Number(id)),
    // The stream carries rounds and the status. Usage, metrics and warnings come from here, and a reply can
    // still be billed after a match has stopped.
    refetchInterval: ({ state: { data, error } }) =>
      data &&
      data.status !== "completed" &&
      (!error || isPassing(error)) &&
      (isEnded(data.status) ? 5000 : 2000),
  });
  return (
    <LoadedPage title={`Match ${id}`} list="/matches" query={match}>
      {(found) => <MatchView match={found} />}
    </LoadedPage>
  );
}

function MatchView({ match }: { match: Match }) {
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const { played, rounds, lost } = useRounds(match);
  const playback = usePlayback(match, played.length, isEnded(match.status));
  const shown = useMemo(() => played.slice(0, playback.round), [played, playback.round]);
  const charted = useMemo(() => rounds.slice(0, playback.round), [rounds, playback.round]);
  usePlaybackKeys(playback, search.round === undefined && search.fork === undefined);
  const canAct = useCanAct();
  // A fork would give away what an agent is about to do to the person playing it.
  const forkable = canAct && match.rounds_played > 0 && !isSecret(match);
  const canGoOn = canAct && isResumable(match.status) && !isInRoom(match);

  const change = (changes: typeof search) =>
    navigate({
      search: (old) => ({ ...old, ...changes }),
      resetScroll: false,
      replace: !("view" in changes),
    });
  function open(round: number) {
    playback.seek(round);
    change({ round });
  }

  function openFork(round: number) {
    playback.seek(round);
    change({ round: undefined, fork: Math.max(1, round) });
  }

  const title = `${match.players.a.name} vs ${match.players.b.name}`;
  const projecting = search.view === "projector";
  const watching = (
    <>
      <Stage
        match={match}
        played={played}
        rounds={rounds}
        playback={playback}
        large={projecting}
        onOpen={open}
      />
      {!projecting && <Prediction match={match} shown={shown} />}
      {/* On a phone the move buttons stick to the window's foot, which takes the whole page as their parent. */}
      <div
        className={clsx(
          "grid gap-4 md:grid-cols-2",
          projecting && "flex-1",
          isBeingPlayedByHand(match) && "max-md:contents",
        )}
      >
        {SEATS.map((seat) => (
          <SeatPanel
            key={seat}
            match={match}
            seat={seat}
            shown={shown}
            rounds={rounds}
            playback={playback}
            large={projecting}
            onOpen={open}
          />
        ))}
      </div>
    </>
  );
  const notices = (
    <MatchNotices
      match={match}
      lost={lost}
      brief={projecting}
      onOpen={open}
      onFork={canGoOn ? openFork : undefined}
    />
  );

  return (
    <>
      <PageHeader
        title={title}
        parent={
          <>
            <Link to="/matches">Matches</Link> / #{match.id}
          </>
        }
        badges={
          <>
            <StatusBadge status={match.status} />
            {match.simulated && <SimulatedBadge />}
            <OriginBadge {...match} />
          </>
        }
        actions={
          <MatchActions
            match={match}
            onResume={playback.play}
            onFork={forkable ? () => openFork(playback.round) : undefined}
            onProject={() => change({ view: "projector" })}
          />
        }
      />
      {projecting ? (
        <Projector title={title} onExit={() => change({ view: undefined })}>
          {notices}
          {watching}
        </Projector>
      ) : (
        <>
          {notices}
          {watching}
          <ForkCards match={match} />
          {rounds.length === 0 && shown.length > 0 ? (
            <Card className="min-h-80">
              <Loading />
            </Card>
          ) : (
            <MatchCharts match={match} shown={charted} available={played.length} />
          )}
          <div className="grid gap-4 lg:grid-cols-3">
            <MatchMetrics match={match} round={playback.round} />
            <MatchDetails match={match} />
          </div>
        </>
      )}
      {search.round !== undefined && rounds.length >= Math.min(search.round, played.length) && (
        <RoundDialog
          match={match}
          rounds={rounds}
          number={Math.min(search.round, played.length + (match.status === "completed" ? 0 : 1))}
          onOpen={open}
          onClose={() => change({ round: undefined })}
          onFork={forkable ? () => openFork(search.round ?? 1) : undefined}
        />
      )}
      {search.fork !== undefined && (forkable || canGoOn) && (
        <ForkDialog match={match} from={search.fork} onClose={() => change({ fork: undefined })} />
      )}
    </>
  );
}
