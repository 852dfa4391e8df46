// @vitest-environment jsdom
import { act, cleanup, renderHook } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { usePlayback } from "./use-playback";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  cleanup();
  sessionStorage.clear();
  vi.useRealTimers();
});

function watch(available: number) {
  const match = { id: 1, created_at: "2026-01-01T00:00:00Z", rounds_played: available };
  return renderHook((rounds) => usePlayback(match, rounds, false), { initialProps: available });
}

function wait(ms: number) {
  for (let passed = 0; passed < ms; passed += 50) act(() => void vi.advanceTimersByTime(50));
}

test("a viewer joins at the newest round, and replays at two rounds a second", () => {
  const { result } = watch(30);
  expect(result.current.round).toBe(30);
  act(() => result.current.replay());
  wait(5000);
  expect(result.current.round).toBe(10);
});

test("it waits for a slow match, then shows a new round at once but does not rush through more", () => {
  const { result, rerender } = watch(1);
  wait(5000);
  expect(result.current.round).toBe(1);
  rerender(9);
  wait(100);
  expect(result.current.round).toBe(2);
});

test("a place outlives the page", () => {
  const before = watch(30);
  act(() => before.result.current.seek(12));
  before.unmount();

  const { result } = watch(30);
  wait(2000);
  expect(result.current).toMatchObject({ round: 12, playing: false });
});
