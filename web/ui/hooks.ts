import { useEffect, useState, useSyncExternalStore } from "react";
import { useSearchParams } from "wouter";
import { session } from "../api/session.ts";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title.slice(0, 120)} · Conductor`;
  }, [title]);
}

const draftListeners = new Set<() => void>();

function onDraftChange(listener: () => void): () => void {
  draftListeners.add(listener);
  return () => draftListeners.delete(listener);
}

/** Text that is being typed. It outlives a reload, and only the person who typed it gets it back. */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `conductor.draft.${session.person()}.${name}`;
  function save(text: string): void {
    if (text) sessionStorage.setItem(key, text);
    else sessionStorage.removeItem(key);
    for (const listener of draftListeners) listener();
  }
  return [useSyncExternalStore(onDraftChange, () => sessionStorage.getItem(key) ?? ""), save];
}

/** State that lives in the address, so that it can be linked to. The empty string removes it. */
export function useParam(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  function set(value: string): void {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  return [params.get(name) ?? "", set];
}

/** An element's size, as it changes. Pass `ref` to the element. */
export function useSize(): { ref: (element: HTMLElement | null) => void; width: number; height: number } {
  const [element, ref] = useState<HTMLElement | null>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    if (!element) return;
    const observer = new ResizeObserver(() => setSize({ width: element.clientWidth, height: element.clientHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  return { ref, ...size };
}
