/** The chosen file, kept in the browser so that it outlives a reload. Its key is when it was chosen. */

const STORE = "files";
const KEPT_MS = 24 * 60 * 60 * 1000;

const outcome = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Storage may be blocked or full. The page then works on, and asks for the file again after a reload. */
async function withStore<T>(act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T | undefined> {
  try {
    const opening = indexedDB.open("pd-arena.import");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const store = (await outcome(opening)).transaction(STORE, "readwrite").objectStore(STORE);
    store.delete(IDBKeyRange.upperBound(Date.now() - KEPT_MS)); // those of tabs that were closed
    return await outcome(act(store));
  } catch {
    return undefined;
  }
}

/** Stores a chosen file in the browser, so that it outlives a reload. */
export const keepFile = (key: number, file: File) => withStore((store) => store.put(file, key));
export const keptFile = (key: number) => withStore<File | undefined>((store) => store.get(key));
export const forgetFile = (key: number) => withStore((store) => store.delete(key));
