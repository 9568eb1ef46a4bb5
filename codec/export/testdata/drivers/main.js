// This program answers requests to exported TypeScript, one a line. See exchange_test.go.
const scratch = Buffer.alloc(8);
let tokens = [];

function parse() {
  const token = tokens.shift();
  const rest = token.slice(1);
  switch (token[0]) {
    case "{": {
      const record = {};
      for (let name; (name = tokens.shift()) !== "}"; ) record[name] = parse();
      return record;
    }
    case "[": {
      const list = [];
      while (tokens[0] !== "]") list.push(parse());
      tokens.shift();
      return list;
    }
    case "n": return Buffer.from(rest, "hex").readDoubleBE();
    case "i": return BigInt(rest);
    case "b": return rest === "true";
    case "s": return Buffer.from(rest, "hex").swap16().toString("utf16le");
    case "x": return new Uint8Array(Buffer.from(rest, "hex"));
  }
}

function show(v) {
  if (v instanceof Uint8Array) return "x" + Buffer.from(v).toString("hex");
  if (Array.isArray(v)) return ["[", ...v.map(show), "]"].join(" ");
  switch (typeof v) {
    case "bigint": return "i" + v;
    case "boolean": return "b" + v;
    case "string": return "s" + Buffer.from(v, "utf16le").swap16().toString("hex");
    case "number":
      scratch.writeDoubleBE(v);
      return Number.isNaN(v) ? "n7ff8000000000000" : "n" + scratch.toString("hex");
  }
  const names = Object.keys(v).filter((name) => v[name] !== undefined);
  names.sort((a, b) => (a === "unresolved") - (b === "unresolved"));
  return ["{", ...names.map((name) => name + " " + show(v[name])), "}"].join(" ");
}

const histories = {};

function answer(layout, verb) {
  const codec = require("./" + layout + ".js");
  if (verb === "changes") {
    const { send, changed } = codec.changesOfEntity(parse(), parse());
    return show(send) + " " + show(changed);
  }
  if (verb === "apply") {
    const held = parse();
    codec.applyToEntity(held, parse());
    return show(held);
  }
  try {
    return show(codec[verb](parse(), codec.History && (histories[layout + verb] ??= new codec.History())));
  } catch (error) {
    return error instanceof codec.PacketError ? "error" : String(error);
  }
}

const lines = require("fs").readFileSync(0, "utf8").trim().split("\n");
console.log(lines.map((line) => {
  tokens = line.split(" ");
  return answer(tokens.shift(), tokens.shift());
}).join("\n"));
