// @vitest-environment jsdom
import { act, cleanup, renderHook } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import { useDraft } from "./use-draft";

afterEach(() => {
  cleanup();
  sessionStorage.clear();
});

const open = (source: string, name = "one") =>
  renderHook((props) => useDraft(props.name, props.source), { initialProps: { name, source } });

function typed(source: string, value: string) {
  const form = open(source);
  act(() => form.result.current.setDraft(value));
  return form;
}

test("a draft is called restored only on a later visit, and until it is discarded", () => {
  expect(typed("saved", "typed").result.current).toMatchObject({ draft: "typed", restored: false });
  const { result } = open("saved");
  expect(result.current).toMatchObject({ draft: "typed", restored: true });
  act(() => result.current.discard());
  expect(result.current.draft).toBe("saved");
  act(() => result.current.setDraft("new"));
  expect(result.current.restored).toBe(false);
});

test("a draft that was used, or typed back to its source, does not return", () => {
  typed("saved", "typed").result.current.end();
  expect(open("saved").result.current).toMatchObject({ draft: "saved", restored: false });
  typed("saved", "typed");
  typed("saved", "saved");
  expect(open("saved").result.current.restored).toBe(false);
});

test("a newer source replaces a draft, which returns only when asked for", () => {
  const { result, rerender } = typed("saved", "typed");
  rerender({ name: "one", source: "newer" });
  expect(result.current).toMatchObject({ draft: "newer", outdated: true });
  expect(open("newer").result.current).toMatchObject({ draft: "newer", restored: false });
  act(() => result.current.bringBack());
  expect(result.current).toMatchObject({ draft: "typed", outdated: false });
});

test("each name has a draft of its own", () => {
  const { result, rerender } = typed("saved", "typed");
  rerender({ name: "two", source: "saved" });
  expect(result.current).toMatchObject({ draft: "saved", restored: false });
  rerender({ name: "one", source: "saved" });
  expect(result.current).toMatchObject({ draft: "typed", restored: true });
});
