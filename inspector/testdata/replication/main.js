// This program plays a script to exported TypeScript. See export_replication_test.go.
const fs = require("fs");
const input = fs.readFileSync(0), output = [];
let at = 0;
const next = () => input.readDoubleLE((at += 8) - 8);
const several = (make) => Array.from({ length: next() }, make);
const readers = {
  number: next,
  bigint: () => BigInt(next()),
  boolean: () => next() !== 0,
  string: () => "a".repeat(next()),
  Rotation: () => [next(), next(), next(), next()],
};

function play(codec, members) {
  const s = new codec.Sender(), r = new codec.Receiver();
  const states = () => several(() => Object.fromEntries(members.map(([name, type]) => [name, readers[type]()])));
  for (let op; (op = next()) !== 0; ) {
    if (op === 1) {
      const packets = s.tick(states());
      output.push(packets.length);
      for (const packet of packets) output.push(packet.length, ...packet);
    } else if (op === 2) {
      s.ack(next());
    } else if (op === 3) {
      const now = next(), packet = Uint8Array.from(several(next));
      try {
        output.push(r.receive(packet, now));
      } catch (error) {
        if (!(error instanceof codec.PacketError)) throw error;
        output.push(-1);
      }
    } else if (op === 4) {
      const all = r.statesAt(next(), next());
      output.push(all.length);
      for (const state of all) {
        for (const [name, type] of members) output.push(...[type === "string" ? state[name].length : state[name]].flat().map(Number));
      }
    } else if (op === 5) {
      output.push(s.clamped, s.skipped);
    } else {
      const ticks = next(), lag = next(), frames = several(states);
      let seq = 0, start;
      for (let i = 0; i < 2 * ticks; i++) {
        if (i === ticks) start = performance.now();
        for (const _ of s.tick(frames[i % frames.length])) if (++seq > lag) s.ack(seq - 1 - lag);
      }
      output.push(0, 0, ((performance.now() - start) * 1e6) / ticks); // only the time is known here
    }
  }
}

const layouts = require("./layouts.js");
while (at < input.length) play(...layouts[next()]);
process.stdout.write(Buffer.from(Float64Array.from(output).buffer));
