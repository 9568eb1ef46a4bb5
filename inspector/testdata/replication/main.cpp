// This program plays a script to exported C++. See export_replication_test.go.
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

static size_t allocations, heldBytes;

// Each block begins with its size.
[[gnu::noinline]] void* operator new(size_t size) {
  auto* block = static_cast<size_t*>(std::malloc(size + 16));
  allocations++;
  heldBytes += block[0] = size;
  return block + 2;
}

[[gnu::noinline]] void operator delete(void* p) noexcept {
  if (p == nullptr) return;
  heldBytes -= static_cast<size_t*>(p)[-2];
  std::free(static_cast<size_t*>(p) - 2);
}

void operator delete(void* p, size_t) noexcept { operator delete(p); }

static double next() {
  double v;
  if (std::fread(&v, 8, 1, stdin) != 1) std::exit(0);
  return v;
}

static size_t count() { return static_cast<size_t>(next()); }

struct Fill {
  template <class T> void operator()(T& v) const { v = static_cast<T>(next()); }
  void operator()(std::string& v) const { v.assign(count(), 'a'); }
  void operator()(std::array<double, 4>& q) const { q = {next(), next(), next(), next()}; }
};

static constexpr struct Put {
  template <class T> void operator()(const T& value) const {
    const double v = static_cast<double>(value);
    std::fwrite(&v, 8, 1, stdout);
  }
  void operator()(const std::string& v) const { (*this)(v.size()); }
  void operator()(const std::array<double, 4>& q) const { std::fwrite(q.data(), 8, 4, stdout); }
} put;

template <class State, class Members> std::vector<State> states(Members members) {
  std::vector<State> all(count());
  for (State& state : all) members(state, Fill{});
  return all;
}

template <class Sender, class State, class Members> void cost(Members members) {
  const size_t ticks = count(), lag = count();
  std::vector<std::vector<State>> frames(count());
  for (auto& frame : frames) frame = states<State>(members);
  const size_t empty = heldBytes;
  Sender s;
  auto start = std::chrono::steady_clock::now();
  for (size_t i = 0, seq = 0; i < 2 * ticks; i++) {
    if (i == ticks) {
      allocations = 0;
      start = std::chrono::steady_clock::now();
    }
    for (size_t n = s.tick(frames[i % frames.size()]).size(); n > 0; n--) {
      if (++seq > lag) s.ack(static_cast<uint32_t>(seq - 1 - lag));
    }
  }
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  put(allocations);
  put(heldBytes - empty + sizeof s);
  put(elapsed.count() / static_cast<double>(ticks));
}

template <class Sender, class Receiver, class State, class Members> void play(Members members) {
  Sender s;
  Receiver r;
  for (size_t op; (op = count()) != 0;) {
    if (op == 1) {
      const auto& packets = s.tick(states<State>(members));
      put(packets.size());
      for (const auto& packet : packets) {
        put(packet.size);
        for (size_t i = 0; i < packet.size; i++) put(packet.data[i]);
      }
    } else if (op == 2) {
      s.ack(static_cast<uint32_t>(count()));
    } else if (op == 3) {
      const double now = next();
      std::vector<uint8_t> packet(count());
      for (uint8_t& b : packet) Fill{}(b);
      uint32_t seq = 0;
      put(r.receive(packet.data(), packet.size(), seq, now) ? -1.0 : seq);
    } else if (op == 4) {
      const double now = next();
      const auto& all = r.states_at(now, next());
      put(all.size());
      for (const State& state : all) members(state, put);
    } else if (op == 5) {
      put(s.clamped);
      put(s.skipped);
    } else {
      cost<Sender, State>(members);
    }
  }
}

#include "layouts.h"

int main() {
  for (;;) layouts[count()]();
}
