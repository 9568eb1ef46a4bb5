// The object through which the program reaches the page. Its other half is
// inspector/internal/host/browser.go, which polls it once a frame.
"use strict";
(() => {
  const element = (id) => document.getElementById(id);
  const maxFileMiB = 1024;
  const pastes = [];
  const files = [];
  const keys = [];
  const given = new Map(); // the files of this visit, by name
  let typing = false;
  let textBoxes = [];

  // Storage can be switched off or full, and the page works without it.
  function stored(use) {
    try {
      return use() ?? "";
    } catch {
      return "";
    }
  }

  // keptFile reads or writes the one file that outlasts a reload.
  function keptFile(use) {
    return new Promise((resolve) => {
      const opening = indexedDB.open("bitlens");
      opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
      opening.onerror = () => resolve();
      opening.onsuccess = () => {
        const request = use(opening.result.transaction("kept", "readwrite").objectStore("kept"));
        request.onsuccess = request.onerror = () => resolve(request.result);
      };
    }).catch(() => {});
  }

  const namedFile = (view) => ["capture", "trace"].map((key) => new URLSearchParams(view).get(key)).find(Boolean);

  let lastKept;
  function keep(view) {
    const file = given.get(namedFile(view));
    if (file !== lastKept) {
      lastKept = file;
      const visit = String(Math.random());
      stored(() => sessionStorage.setItem("bitlens-visit", visit));
      keptFile((store) => (file ? store.put({ visit, file }, "file") : store.delete("file")));
    }
  }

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
    places: "{}",
    takeKey: () => keys.shift(),
    remember: (key, text) => stored(() => localStorage.setItem("bitlens-" + key, text)),
    recall: (key) => stored(() => localStorage.getItem("bitlens-" + key)),
    draft: () => stored(() => (sessionStorage.getItem("bitlens-view") === bitlens.address() ? sessionStorage.getItem("bitlens-draft") : "")),
    takePaste: () => pastes.shift(),
    takeFile: () => files.shift(),
    chooseFiles: () => element("chooser").click(),
    address: () => location.hash.slice(1),

    // restore finds the file that this tab had on show before a reload. One that another visit left is removed.
    async restore() {
      const kept = await keptFile((store) => store.get("file"));
      if (kept?.visit === stored(() => sessionStorage.getItem("bitlens-visit")) && kept.file.name === namedFile(bitlens.address())) {
        lastKept = kept.file;
        bitlens.kept = await read(kept.file);
      } else if (kept) {
        await keptFile((store) => store.delete("file"));
      }
    },

    setUnsaved(draft, unsaved) {
      bitlens.unsaved = unsaved;
      stored(() => sessionStorage.setItem("bitlens-view", bitlens.address()));
      stored(() => sessionStorage.setItem("bitlens-draft", draft));
    },

    setTyping(now, boxes) {
      if (typing && !now && document.activeElement === element("typing")) {
        document.querySelector("canvas").focus();
      }
      typing = now;
      textBoxes = boxes ? JSON.parse(boxes) ?? [] : textBoxes;
    },

    setAddress(view) {
      keep(view);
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
    describe(title, news, lesson, places) {
      bitlens.places = places;
      element("cover").hidden = true;
      document.title = `${title} – bitlens`;
      setText("status", `${title}. ${news}`);
      setText("lesson", lesson);
    },
  };

  async function read(file) {
    given.set(file.name, file);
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
      const text = transfer.getData("text/plain");
      pastes.push(text);
      if (!typing) {
        given.set("pasted text", new File([text], "pasted text"));
      }
    }
    if (!typing) {
      document.querySelector("canvas")?.focus();
    }
  }

  // Ebitengine cancels every key that reaches its canvas, so those that are the
  // browser's (paste, reload, the address bar, full screen) must stop short of it.
  // It also names keys by their place, so shortcuts are read here, by their letter.
  function sortKey(event) {
    const command = (event.ctrlKey && !event.altKey) || event.metaKey;
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^Key/, "");
    if (command && /^[ACEOSXYZ]$/.test(letter)) {
      keys.push("Ctrl+" + (event.shiftKey ? "Shift+" : "") + letter);
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target === element("typing") && /^(Enter|Escape|Arrow.*)$/.test(event.key)) {
      keys.push(event.key.replace("Arrow", ""));
      event.preventDefault();
    } else if (
      (command && !/^(Control|Meta|OS|Shift|Arrow.*|Home|End|Backspace|Delete| )$/.test(event.key)) ||
      (/^(F\d+|Insert)$/.test(event.key) && event.key !== "F2") ||
      (event.key === "Tab" && !typing) ||
      (event.altKey && event.key.startsWith("Arrow"))
    ) {
      event.stopPropagation();
    }
  }

  // A phone's keyboard types into a hidden box. It reports no keys, and rewrites
  // whole words, so each change of the box is turned into the keys that make it.
  const filler = " ".repeat(64); // for Backspace to remove
  let typed = filler;

  function offerKeyboard({ changedTouches: [touch] }) {
    const [x, y] = [touch.clientX / innerWidth, touch.clientY / innerHeight];
    if (Math.hypot(touch.clientX - touched.x, touch.clientY - touched.y) < 8 && textBoxes.some((b) => x >= b[0] && x < b[0] + b[2] && y >= b[1] && y < b[1] + b[3])) {
      element("typing").style.top = `${touch.clientY}px`; // so that the keyboard does not cover it
      element("typing").value = typed = filler;
      element("typing").focus();
    }
  }

  element("typing").addEventListener("input", ({ target }) => {
    const [before, now] = [[...typed], [...target.value]];
    const differs = before.findIndex((character, i) => character !== now[i]);
    const same = differs < 0 ? before.length : differs;
    keys.push(...before.slice(same).map(() => "Backspace"), ...now.slice(same));
    typed = target.value ||= filler;
  });

  const first = { capture: true };
  let touched = { x: 0, y: 0 };
  addEventListener("keydown", sortKey, first);
  addEventListener("touchstart", ({ touches: [touch] }) => (touched = { x: touch.clientX, y: touch.clientY }), first);
  addEventListener("touchend", offerKeyboard);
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
