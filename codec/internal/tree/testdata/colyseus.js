// Records a random game with a real @colyseus/schema, for colyseus_test.go:
//
//	node colyseus.js PACKAGE MAJOR SEED TICKS > colyseus-MAJOR.txt
//
// The first line is the reflection. Each other has a message and a digest of
// what the library's own client then holds. The files here are from versions
// 1.0.46, 2.0.37, 3.0.76, 4.0.31 and 5.0.34, with MAJOR as the seed.
const { createHash } = require("crypto");
const S = require(process.argv[2]);
let [major, seed, ticks] = process.argv.slice(3).map(Number);

const random = (n) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * n);
const hex = (bytes) => Buffer.from(bytes).toString("hex");

function define(base, fields) {
  class Type extends base {}
  for (const name in fields) S.type(fields[name])(Type.prototype, name);
  return Type;
}

const Vector = define(S.Schema, { x: "float32", y: "number" });
const Entity = define(S.Schema, { name: "string", position: Vector, hp: "int16", alive: "boolean" });
const Boss = define(Entity, { rage: "float64" });
const Quantized = major >= 5 && S.schema({
  a: S.t.quantized({ min: -10, max: 10 }),
  b: S.t.quantized({ min: 0, max: 360, bits: 8, mode: "wrap" }),
  c: S.t.quantized({ min: 1, max: 5, bits: 32 }),
}, "Quantized");
const State = define(S.Schema, {
  tick: "uint32", leader: Entity, players: { map: Entity }, bench: { map: Entity }, shots: [Entity],
  scores: { map: "number" }, list: ["int8"], tags: { set: "string" }, bag: { collection: Vector },
  ...(Quantized && { quantized: Quantized }),
});

const state = Object.assign(new State(), {
  players: new S.MapSchema(), bench: new S.MapSchema(), shots: new S.ArraySchema(), scores: new S.MapSchema(),
  list: new S.ArraySchema(), tags: new S.SetSchema(), bag: new S.CollectionSchema(),
  ...(Quantized && { quantized: Object.assign(new Quantized(), { a: 1.234, b: 100, c: 2.5 }) }),
});
const { players, shots, scores, list, tags, bag } = state;

let serial = 0;
const vector = () => Object.assign(new Vector(), { x: random(400) / 4, y: [random(100), -random(300), random(1e5), random(99) / 8][random(4)] });
const entity = () => Object.assign(random(4) ? new Entity() : Object.assign(new Boss(), { rage: 0.1 }),
  { name: "e" + serial++, position: vector(), hp: random(600) - 300, alive: true });
function withPlayer(action) {
  const key = [...players.keys()][random(players.size)];
  if (key && players.get(key) !== state.leader) action(key, players.get(key));
}

// An action is left out for a version whose own client does not follow it.
const actions = [
  () => players.set("p" + serial, entity()),
  () => players.set("p" + serial, entity()),
  () => withPlayer((key) => players.delete(key)),
  () => withPlayer((key) => players.set(key, entity())),
  () => withPlayer((_, player) => (player.position = vector())),
  () => (random(2) ? state.bench.clear() : (state.bench = new S.MapSchema())),
  () => shots.push(entity(), entity()),
  () => shots.push(entity(), entity()),
  () => shots.pop(),
  () => shots.shift(),
  () => shots.length && shots.splice(random(shots.length), 1),
  () => random(3) || shots.clear(),
  () => scores.set("s" + random(4), random(1000)),
  () => (scores.has("s0") ? scores.delete("s0") : scores.clear()),
  () => (random(2) ? list.push(random(100)) : list.shift()),
  () => (random(4) ? tags.add("t" + serial++) : tags.clear()),
  ...(major >= 3 ? [
    () => withPlayer((_, player) => (state.leader = player)),
    () => withPlayer((key, player) => (state.bench.set("b" + key, player), players.delete(key))),
    () => shots.length && (shots[random(shots.length)] = entity()),
    () => shots.sort((a, b) => a.hp - b.hp),
    () => shots.length && shots.reverse(),
  ] : []),
  ...(major >= 5 ? [() => shots.unshift(entity()), () => shots.length > 1 && shots.splice(1, 0, entity())] : []),
  ...(major === 3 || major === 4 ? [] : [() => bag.add(vector())]),
];

// Each primitive as path=value, with * for a key that the game does not choose.
function lines(value, path) {
  if (value == null || path === "/leader" || path === "/list") return [];
  if (typeof value !== "object") return [`${path}=${value}`];
  return Object.entries(value).flatMap(([key, child]) => lines(child, `${path}/${Array.isArray(value) ? "*" : key}`));
}
const digest = (root) => createHash("sha256").update(lines(root.toJSON(), "").sort().join(" ")).digest("hex").slice(0, 8);

for (let i = 0; i < 3; i++) players.set("p" + serial, entity()), shots.push(entity()), list.push(i);
const encoder = major >= 3 ? new S.Encoder(state) : state;
const input = (bytes) => (major >= 3 ? Buffer.from(bytes) : [...bytes]);
const reflection = input(S.Reflection.encode(encoder));
const decoder = S.Reflection.decode(reflection);
const length = Buffer.alloc(9), end = { offset: 0 };
if (major >= 5) S.encode.number(length, reflection.length, end); // as Colyseus 0.18 frames it
console.log(hex(length.subarray(0, end.offset)) + hex(reflection));

function send(bytes) {
  decoder.decode(input(bytes));
  if (digest(major >= 3 ? decoder.state : decoder) !== digest(state)) throw new Error(`the client differs at tick ${state.tick}`);
  console.log(hex(bytes), digest(state));
}

// The first patch repeats the full state, as it does for a room's first client.
send(encoder.encodeAll());
for (let tick = 1; tick <= ticks; tick++) {
  state.tick = tick;
  if (tick > 1) actions[random(actions.length)]();
  for (const group of [players, state.bench, shots]) group.forEach((e) => random(4) || (e.position.x = random(400) / 4));
  send(encoder.encode());
  major >= 3 ? encoder.discardChanges() : state.discardAllChanges();
}
