// Downloads the program and starts it, or says why it cannot. A static host may
// label a file with any type or encoding, so only the bytes are believed.
"use strict";
(() => {
  const element = (id) => document.getElementById(id);

  function fail(message, detail = "") {
    element("message").textContent = message;
    element("detail").textContent = detail;
    element("progress").hidden = true;
    element("cover").hidden = false;
  }

  function obstacle() {
    if (location.protocol === "file:") {
      return "A browser will not run this page straight from a folder. Put the folder on a web host, or run “bitlens serve”.";
    }
    if (typeof WebAssembly !== "object") {
      return "bitlens needs WebAssembly, which this browser lacks or has switched off. Use a current Chrome, Edge, Firefox or Safari.";
    }
    if (typeof DecompressionStream !== "function") {
      return "This browser is too old to unpack bitlens. Use a current Chrome, Edge, Firefox or Safari.";
    }
    if (!document.createElement("canvas").getContext("webgl2")) {
      return "bitlens draws with WebGL 2, which this browser lacks or has switched off. Turn on graphics acceleration in its settings, or use another browser.";
    }
    return null;
  }

  async function get(name) {
    const response = await fetch(name, { cache: "no-cache" });
    if (!response.ok) {
      throw new Error(`${name}: the host answered ${response.status}`);
    }
    return response;
  }

  const isGzip = (bytes) => bytes[0] === 0x1f && bytes[1] === 0x8b;

  // download returns the WebAssembly. It arrives unpacked already if the host
  // calls the file's gzip a content encoding.
  async function download(sizes) {
    const reader = (await get("bitlens.wasm.gz")).body.getReader();
    const chunks = [];
    let received = 0;
    for (let part; !(part = await reader.read()).done; ) {
      chunks.push(part.value);
      received += part.value.length;
      const share = Math.min(1, received / (isGzip(chunks[0]) ? sizes.packed : sizes.unpacked));
      element("progress").value = share;
      element("detail").textContent = `${Math.floor(share * 100)}% of ${(sizes.packed / 1e6).toFixed(1)} MB`;
    }
    const file = new Blob(chunks);
    if (!isGzip(new Uint8Array(await file.slice(0, 2).arrayBuffer()))) {
      return file.arrayBuffer();
    }
    return new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  }

  // seal has the browser refuse every further connection, even to this host.
  function seal() {
    const policy = document.createElement("meta");
    policy.httpEquiv = "Content-Security-Policy";
    policy.content = "connect-src 'none'; script-src 'wasm-unsafe-eval'";
    document.head.append(policy);
  }

  // keepOutput returns a function that gives the start of what the program has printed.
  function keepOutput() {
    const write = fs.writeSync.bind(fs);
    let printed = "";
    fs.writeSync = (descriptor, bytes) => {
      printed = (printed + new TextDecoder().decode(bytes)).slice(0, 4000);
      return write(descriptor, bytes);
    };
    return () => printed;
  }

  async function load() {
    element("message").textContent = "Loading the packet inspector…";
    const contents = await (await get("bitlens.json")).json();
    bitlens.lessons = contents.lessons;
    const program = await download(contents);
    await bitlens.restore();
    seal();
    element("message").textContent = "Starting…";
    element("progress").removeAttribute("value");
    // Ebitengine starts by evaluating a script for text boxes that bitlens does
    // not use. The policy forbids that, and the refusal would end the program.
    globalThis.eval = () => {};
    const go = new Go();
    const { instance } = await WebAssembly.instantiate(program, go.importObject);
    return () => go.run(instance);
  }

  async function runUntilStopped(run) {
    const printed = keepOutput();
    const thrown = await run().then(() => "", String);
    bitlens.unsaved = false;
    fail("bitlens has stopped. Reload the page to go on: its address holds your schema and settings.", printed() + thrown);
  }

  const reason = obstacle();
  if (reason) {
    fail(reason);
    return;
  }
  load().then(runUntilStopped, (error) =>
    fail("bitlens could not be loaded. Reload the page; if that does not help, a file of the site is missing or damaged.", String(error)),
  );
})();
