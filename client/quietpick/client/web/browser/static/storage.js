// Keeps a folder of Python's file system, which lives in memory, in step with IndexedDB.
//
// Each tab has its own copy of the folder. A tab takes a Web Lock, loads what other tabs changed,
// does its work, and saves all changed files in one transaction. So tabs cannot overwrite each
// other, and a tab that is killed, or a disk that is full, leaves the last saved state whole.

const STORES = ["versions", "contents"]; // both are keyed by a file's path

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// Runs `use` on the object stores, and resolves once the transaction is on disk.
export async function transact(name, stores, mode, use) {
  const opening = indexedDB.open(name, 1);
  opening.onupgradeneeded = () => stores.forEach((store) => opening.result.createObjectStore(store));
  const database = await result(opening);
  try {
    const transaction = database.transaction(stores, mode, { durability: "strict" });
    const finished = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error ?? new Error("The browser did not store the change."));
    });
    let requests = [], refusal;
    try {
      requests = use(...stores.map((store) => transaction.objectStore(store))) ?? [];
    } catch (error) {
      refusal = error;
      transaction.abort();
    }
    await finished.catch((error) => Promise.reject(refusal ?? error));
    return requests.map((request) => request.result);
  } finally {
    database.close();
  }
}

export function* filesUnder(FS, folder) {
  for (const name of FS.readdir(folder)) {
    if (name === "." || name === "..") continue;
    const path = `${folder}/${name}`;
    const stat = FS.lstat(path);
    if (FS.isDir(stat.mode)) yield* filesUnder(FS, path);
    else if (FS.isFile(stat.mode)) yield [path, stat];
  }
}

export function writeFile(FS, path, content) {
  FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  FS.writeFile(path, content, { canOwn: true });
}

const signature = (stat) => `${stat.ino} ${stat.size} ${+stat.mtime}`;

export class StoredFolder {
  #known = new Map(); // for each path, its stored version and its signature in memory

  constructor(FS, folder, name) {
    Object.assign(this, { FS, folder, name });
    FS.mkdirTree(folder);
  }

  // Returns what `work` returned, and the error if its changes could not be saved.
  use(work) {
    return navigator.locks.request(this.name, async () => {
      await this.#load();
      const began = Date.now();
      const value = work();
      try {
        await this.#save(began);
        return { value };
      } catch (notSaved) {
        return { value, notSaved }; // the next load puts the stored files back
      }
    });
  }

  async #load() {
    const { FS } = this;
    const [paths, versions] = await this.#transact("readonly", (store) => [store.getAllKeys(), store.getAll()]);
    const stored = new Map(paths.map((path, index) => [path, versions[index]]));
    const current = new Set();
    for (const [path, stat] of [...filesUnder(FS, this.folder)]) {
      const known = this.#known.get(path);
      if (known && known.version === stored.get(path) && known.signature === signature(stat)) current.add(path);
      else FS.unlink(path);
    }
    for (const path of this.#known.keys()) if (!current.has(path)) this.#known.delete(path);
    const stale = paths.filter((path) => !current.has(path));
    if (!stale.length) return;
    const contents = await this.#transact("readonly", (_, store) => stale.map((path) => store.get(path)));
    for (const [index, path] of stale.entries()) {
      writeFile(FS, path, new Uint8Array(await new Response(contents[index]).arrayBuffer()));
      this.#known.set(path, { version: stored.get(path), signature: signature(FS.lstat(path)) });
    }
  }

  async #save(began) {
    const present = new Map(filesUnder(this.FS, this.folder));
    const deleted = [...this.#known.keys()].filter((path) => !present.has(path));
    // A browser's clock is coarse, so two writes may leave a file with the same time.
    const changed = [...present].filter(([path, stat]) => stat.mtime >= began || signature(stat) !== this.#known.get(path)?.signature);
    if (!changed.length && !deleted.length) return;
    const version = crypto.randomUUID();
    for (const [path] of changed) this.#known.delete(path);
    const store = (wrap) =>
      this.#transact("readwrite", (versions, contents) => {
        for (const path of deleted) for (const table of [versions, contents]) table.delete(path);
        for (const [path] of changed) {
          versions.put(version, path);
          contents.put(wrap(this.FS.readFile(path)), path);
        }
      });
    // A blob gets a file of its own, which is deleted with it. Plain bytes would linger in the
    // browser's log after Erase. Safari's private windows store no blobs, and leave nothing on disk.
    await store((bytes) => new Blob([bytes])).catch((error) => {
      if (error.name === "QuotaExceededError") throw error;
      return store((bytes) => bytes);
    });
    for (const [path, stat] of changed) this.#known.set(path, { version, signature: signature(stat) });
  }

  #transact(mode, use) {
    return transact(this.name, STORES, mode, use);
  }
}
