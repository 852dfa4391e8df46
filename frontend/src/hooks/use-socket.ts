import { useEffect, useEffectEvent, useState } from "react";

const LONGEST_WAIT_MS = 5000;
const UNSEEN_ATTEMPTS = 4;

type Options<Message> = {
  /** A new key opens a new stream; null keeps it shut. */
  key: string | null;
  /** Asked at every connection, so that it can carry the reader's cursor. */
  path: () => string;
  /** Listens on after a failure or a cancellation, so that a resume from elsewhere is heard. */
  stay?: boolean;
  onMessage: (message: Message) => void;
};

/** Reads a JSON stream until its `end` message, reconnecting when it drops. `lost` means it has stayed down. */
export function useSocket<Message extends { type: string }>({
  key,
  path,
  stay,
  onMessage,
}: Options<Message>) {
  const [lost, setLost] = useState(false);
  const address = useEffectEvent(() => {
    const url = new URL(path(), location.origin.replace(/^http/, "ws"));
    if (stay) url.searchParams.set("stay", "true");
    return url;
  });
  const deliver = useEffectEvent(onMessage);

  useEffect(() => {
    if (key === null) return;
    let socket: WebSocket | undefined;
    let attempts = 0;
    let over = false;
    let timer = setTimeout(connect);

    function connect() {
      socket = new WebSocket(address());
      socket.onmessage = (event) => {
        if (over) return;
        const message: Message = JSON.parse(event.data);
        attempts = 0;
        over = message.type === "end";
        setLost(false);
        deliver(message);
      };
      socket.onclose = () => {
        if (over) return;
        setLost(attempts >= UNSEEN_ATTEMPTS);
        const wait = Math.min(LONGEST_WAIT_MS, 250 * 2 ** attempts++);
        timer = setTimeout(connect, wait * (0.75 + Math.random() / 2));
      };
    }

    return () => {
      over = true;
      clearTimeout(timer);
      setLost(false);
      // Browsers log a warning when a socket is closed in mid-handshake.
      if (socket?.readyState === WebSocket.CONNECTING) socket.onopen = () => socket?.close();
      else socket?.close();
    };
  }, [key]);

  return { lost };
}
