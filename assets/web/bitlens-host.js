// The object through which the program reaches the page. Its other half is
// inspector/internal/host/browser.go, which polls it once a frame.
"use strict";
(() => {
  const element = (id) => document.getElementById(id);
  const maxFileMiB = 1024;
  const pastes = [];
  const files = [];

  function setText(id, text) {
    if (element(id).textContent !== text) { // or a screen reader says it again
      element(id).textContent = text;
    }
  }

  // copyBySelection serves a page on plain HTTP, which has no navigator.clipboard.
  function copyBySelection(text) {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    removeEventListener("copy", fill);
    return copied;
  }

  globalThis.bitlens = {
    lessons: {},
    unsaved: false,
    takePaste: () => pastes.shift(),
    takeFile: () => files.shift(),
    chooseFiles: () => element("chooser").click(),
    address: () => location.hash.slice(1),

    setAddress(view) {
      if (view === bitlens.address()) {
        return;
      }
      try {
        history.replaceState(null, "", "#" + view);
      } catch {
        // Safari rations these calls. The program soon tries again.
      }
    },

    copy(text) {
      if (copyBySelection(text)) {
        return true;
      }
      navigator.clipboard?.writeText(text).catch(() => prompt("Copy this:", text));
      return Boolean(navigator.clipboard);
    },

    download(name, bytes) {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
      link.download = name;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    },

    // The first description also tells that there is a picture to uncover.
    describe(title, news, lesson) {
      element("cover").hidden = true;
      document.title = `${title} – bitlens`;
      setText("status", `${title}. ${news}`);
      setText("lesson", lesson);
    },
  };

  async function read(file) {
    if (file.size > maxFileMiB * 2 ** 20) {
      return { name: file.name, error: `it is past a page's limit of ${maxFileMiB} MiB; open it in the desktop program` };
    }
    try {
      return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
    } catch {
      return { name: file.name, error: "the browser cannot read it; if it is a folder, give a file from inside it" };
    }
  }

  async function readAll(list) {
    for (const file of [...list]) {
      files.push(await read(file));
    }
  }

  function receive(event, transfer) {
    event.preventDefault();
    event.stopPropagation();
    if (transfer.files.length > 0) {
      readAll(transfer.files);
    } else {
      pastes.push(transfer.getData("text/plain"));
    }
    document.querySelector("canvas")?.focus();
  }

  // Ebitengine cancels every key that reaches its canvas, so those that are the
  // browser's (paste, reload, the address bar, full screen) must stop short of it.
  function isBrowserKey(event) {
    if (/^(F\d+|Tab|Insert)$/.test(event.key) || (event.altKey && event.key.startsWith("Arrow"))) {
      return true;
    }
    const command = (event.ctrlKey && !event.altKey) || event.metaKey;
    return command && !/^(Key[AEOSYZ]$|Control|Meta|OS|Shift)/.test(event.code);
  }

  const first = { capture: true };
  addEventListener("keydown", (event) => isBrowserKey(event) && event.stopPropagation(), first);
  addEventListener("paste", (event) => receive(event, event.clipboardData), first);
  addEventListener("drop", (event) => receive(event, event.dataTransfer), first);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("beforeunload", (event) => bitlens.unsaved && event.preventDefault());
  // A drag that ends outside the page must still let go of its slider.
  addEventListener("pointerdown", (event) => event.target.matches("canvas") && event.target.setPointerCapture(event.pointerId));
  element("chooser").addEventListener("change", ({ target }) => {
    readAll(target.files);
    target.value = ""; // so that the same file can be chosen again
  });
})();
