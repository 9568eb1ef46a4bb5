// This program times exported C++ against a packer unrolled by hand, as internal/snapshot does for Go.
#include <chrono>
#include <cstdio>
#include <random>

#include "snapshot.h"

using snapshot_protocol::Entity;
using snapshot_protocol::Packet;

static inline uint64_t handCode(double v, double limit, double steps) {
  v = v < -limit ? -limit : v > limit ? limit : v;
  return static_cast<uint64_t>(static_cast<int64_t>((v + limit) / (2 * limit) * steps + 0.5));
}

static inline double handValue(uint64_t code, double limit, double steps) {
  return static_cast<double>(static_cast<int64_t>(code)) / steps * (2 * limit) - limit;
}

// The yardstick: this one layout, on a little-endian machine, with no checks. Buffers need 8 spare bytes.
[[gnu::noinline]] static size_t handEncode(uint8_t* out, const Entity* entities, size_t count) {
  uint64_t pending = 0;
  size_t used = 0, size = 0;
  for (const Entity* e = entities; e != entities + count; e++) {
    const uint64_t word = e->id | handCode(e->x, 1000, 4095) << 8 | handCode(e->y, 1000, 4095) << 20 |
                          handCode(e->vx, 20, 1023) << 32 | handCode(e->vy, 20, 1023) << 42;
    pending |= word << used;
    if ((used += 52) >= 64) {
      std::memcpy(out + size, &pending, 8);
      size += 8;
      used -= 64;
      pending = word >> (52 - used);
    }
  }
  std::memcpy(out + size, &pending, 8);
  return size + (used + 7) / 8;
}

[[gnu::noinline]] static void handDecode(Entity* entities, const uint8_t* data, size_t size) {
  for (size_t i = 0; i < size * 8 / 52; i++) {
    uint64_t word;
    std::memcpy(&word, data + i * 52 / 8, 8);
    word >>= i * 52 % 8;
    entities[i] = {static_cast<uint8_t>(word), handValue(word >> 8 & 4095, 1000, 4095), handValue(word >> 20 & 4095, 1000, 4095),
                   handValue(word >> 32 & 1023, 20, 1023), handValue(word >> 42 & 1023, 20, 1023)};
  }
}

[[gnu::noinline]] static bool exportedEncode(const Packet& p, std::vector<uint8_t>& out) { return !encode(p, out); }
[[gnu::noinline]] static bool exportedDecode(const std::vector<uint8_t>& data, Packet& p) { return !decode(data.data(), data.size(), p); }

template <class Run> static double perRecord(Run run) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 20; i++) run();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / 20 / 128;
}

int main() {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  Packet sent, received;
  for (int i = 0; i < 128; i++) {
    sent.entities.push_back({static_cast<uint8_t>(i), 1000 * unit(random), 1000 * unit(random), 20 * unit(random), 20 * unit(random)});
  }
  std::vector<uint8_t> data, handData(1024);
  std::vector<Entity> handReceived(128);
  std::vector<double> exported, byHand;
  bool same = true;
  for (int turn = 0; turn < 10001; turn++) {
    exported.push_back(perRecord([&] {
      data.clear();
      same &= exportedEncode(sent, data) && exportedDecode(data, received);
    }));
    byHand.push_back(perRecord([&] { handDecode(handReceived.data(), handData.data(), handEncode(handData.data(), sent.entities.data(), 128)); }));
  }
  for (size_t i = 0; i < 128 && same; i++) {
    const Entity &a = received.entities[i], &b = handReceived[i];
    same = a.id == b.id && a.x == b.x && a.y == b.y && a.vx == b.vx && a.vy == b.vy;
  }
  if (!same || data.size() != 832 || !std::equal(data.begin(), data.end(), handData.begin())) return 1;
  std::sort(exported.begin(), exported.end());
  std::sort(byHand.begin(), byHand.end());
  std::printf("%f %f\n", exported[5000], byHand[5000]);
}
