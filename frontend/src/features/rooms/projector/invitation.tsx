import type { Room } from "./room";

export function QrCode({ room, className }: { room: Room; className: string }) {
  return (
    <img
      src={`/api/v1/rooms/${room.code}/qr.svg`}
      alt={`QR code of ${room.join_url}`}
      className={`aspect-square rounded-lg ${className}`}
    />
  );
}

/** Where a code is typed. A browser adds http:// by itself, but may not add https://. */
export const addressOf = ({ join_url }: Room) => join_url.replace(/^http:\/\//, "").replace(/\/[^/]+$/, "");

export const isLoopback = ({ join_url }: Room) =>
  /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(join_url).hostname);
