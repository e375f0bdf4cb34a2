// Starts Python with quietpick in it. The first visit compiles it, and later visits reuse that.
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";
import { filesUnder, transact, writeFile } from "./storage.js";

const FOLDER = new URL("./", import.meta.url).href; // its name changes with every version
const CODE = "/code";

// Pyodide only logs it when a browser cannot compile its engine, and then waits for ever.
function whenEngineIsRefused() {
  const { instantiateStreaming } = WebAssembly;
  return new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (...given) => {
      const instance = instantiateStreaming(...given);
      instance.catch(reject);
      return instance;
    };
  });
}

export async function startPython(site, report) {
  const compiledStore = (mode, use) => transact(`quietpick ${site} compiled`, ["files"], mode, use);
  const reading = compiledStore("readonly", (store) => [store.get(FOLDER)]);
  const refused = whenEngineIsRefused();
  const loading = loadPyodide({
    indexURL: FOLDER,
    createPyodideModule,
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} }, // no package is ever fetched
    env: { PYTHONPATH: CODE },
    async fsInit(FS) {
      const [compiled] = await reading;
      FS.mkdirTree(CODE);
      for (const [path, content] of compiled ?? []) writeFile(FS, path, content);
    },
  });
  const [pyodide, [compiled]] = await Promise.all([Promise.race([loading, refused]), reading]);
  if (compiled) return pyodide;

  report("Unpacking the app", 0);
  const archive = await fetch(`${FOLDER}python.tar.bz2`, { credentials: "omit" });
  pyodide.unpackArchive(await archive.arrayBuffer(), "bztar", { extractDir: CODE });
  pyodide.pyimport("quietpick.client.web.browser.compiling").compile_app(CODE, report);
  const files = [...filesUnder(pyodide.FS, CODE)].map(([path]) => [path, pyodide.FS.readFile(path)]);
  const keep = (store) => [store.clear(), store.put(files, FOLDER)];
  await compiledStore("readwrite", keep).catch(() => {}); // without room, each visit compiles again
  return pyodide;
}
