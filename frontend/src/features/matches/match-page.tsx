import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { useMemo } from "react";
import { matchQuery } from "@/api/matches";
import { isEnded } from "@/api/status";
import { type Match, SEATS } from "@/api/types";
import { OriginBadge, SimulatedBadge, StatusBadge } from "@/components/game/status-badge";
import { PageHeader } from "@/components/ui/page-header";
import { LoadedPage } from "@/components/ui/states";
import { useCanAct } from "@/hooks/use-session";
import { ForkCards } from "./forks/fork-cards";
import { ForkDialog } from "./forks/fork-dialog";
import { MatchActions } from "./match-actions";
import { MatchCharts } from "./match-charts";
import { MatchDetails, MatchMetrics } from "./match-figures";
import { MatchNotices } from "./match-notices";
import { Prediction } from "./prediction";
import { Projector } from "./projector";
import { RoundDialog } from "./round-dialog";
import { SeatPanel } from "./seat-panel";
import { isSecret } from "./seats";
import { Stage } from "./stage";
import { usePlayback } from "./use-playback";
import { usePlaybackKeys } from "./use-playback-keys";
import { useRounds } from "./use-rounds";

const route = getRouteApi("/matches/$id");

export function MatchPage() {
  const { id } = route.useParams();
  const match = useQuery({
    ...matchQuery(Number(id)),
    // The stream carries rounds and the status. Usage, metrics and warnings come from here.
    refetchInterval: ({ state }) => (state.data && !isEnded(state.data.status) ? 2000 : false),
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
  usePlaybackKeys(playback, search.round === undefined && search.fork === undefined);
  // A fork would give away what an agent is about to do to the person playing it.
  const forkable = useCanAct() && match.rounds_played > 0 && !isSecret(match);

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
      {!projecting && <Prediction match={match} />}
      <div className={`grid gap-4 md:grid-cols-2 ${projecting ? "flex-1" : ""}`}>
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
  const notices = <MatchNotices match={match} lost={lost} brief={projecting} onOpen={open} />;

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
          <MatchCharts match={match} shown={shown} available={played.length} />
          <div className="grid gap-4 lg:grid-cols-3">
            <MatchMetrics match={match} />
            <MatchDetails match={match} />
          </div>
        </>
      )}
      {search.round !== undefined && rounds.length >= Math.min(search.round, played.length) && (
        <RoundDialog
          match={match}
          rounds={rounds}
          number={search.round}
          onOpen={open}
          onClose={() => change({ round: undefined })}
          onFork={forkable ? () => openFork(search.round ?? 1) : undefined}
        />
      )}
      {search.fork !== undefined && forkable && (
        <ForkDialog match={match} from={search.fork} onClose={() => change({ fork: undefined })} />
      )}
    </>
  );
}
