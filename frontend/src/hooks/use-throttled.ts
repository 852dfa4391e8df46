import { useEffect, useRef, useState } from "react";

/** Follows a value that changes often, but at most once in `ms`. */
export function useThrottled<T>(value: T, ms: number): T {
  const [followed, setFollowed] = useState(value);
  const last = useRef(0);
  useEffect(() => {
    const timer = setTimeout(
      () => {
        last.current = performance.now();
        setFollowed(value);
      },
      last.current + ms - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [value, ms]);
  return followed;
}
