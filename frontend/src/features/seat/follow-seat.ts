import type { Seat } from "./seat";

const SEAT_IS_GONE = 4401;
const LONGEST_WAIT_MS = 3000;
const SILENCE_MS = 30_000;

type Listeners = {
  onSeat: (seat: Seat) => void;
  /** The socket has dropped this many times in a row. */
  onDrop: (times: number) => void;
  onGone: () => void;
};

/**
 * Keeps a seat's socket open, and returns the way to stop. A phone that has slept or changed its network
 * can hold a dead socket that looks open, so the socket is replaced then, and after a long silence.
 */
export function followSeat(code: string, key: string, { onSeat, onDrop, onGone }: Listeners) {
  let socket: WebSocket | undefined;
  let drops = 0;
  let timer = setTimeout(connect);

  // Spread out, so that a class does not come back all at once.
  function connectIn(ms: number) {
    clearTimeout(timer);
    timer = setTimeout(connect, ms * (0.75 + Math.random() / 2));
  }

  function hangUp() {
    const old = socket;
    if (!old) return;
    old.onmessage = old.onclose = null;
    // Browsers log a warning when a socket is closed in mid-handshake.
    if (old.readyState === WebSocket.CONNECTING) old.onopen = () => old.close();
    else old.close();
  }

  function connect() {
    hangUp();
    connectIn(SILENCE_MS);
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/v1/rooms/${code}/stream`);
    socket.onopen = () => socket?.send(JSON.stringify({ key }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      drops = 0;
      connectIn(SILENCE_MS);
      if (message.type === "seat") onSeat(message);
    };
    socket.onclose = (event) => {
      if (event.code === SEAT_IS_GONE) return onGone();
      connectIn(Math.min(LONGEST_WAIT_MS, 250 * 2 ** drops));
      onDrop(++drops);
    };
  }

  const listening = new AbortController();
  const wake = () => document.hidden || connect();
  document.addEventListener("visibilitychange", wake, { signal: listening.signal });
  window.addEventListener("online", wake, { signal: listening.signal });
  return () => {
    listening.abort();
    clearTimeout(timer);
    hangUp();
  };
}
