// This program answers requests to exported C++, one a line. See exchange_test.go.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <type_traits>

#include "layouts.h"

static std::istringstream tokens;
static std::string next() {
  std::string token;
  tokens >> token;
  return token;
}

// An Any reads a value that starts with a token, and shows it unless it is absent.
struct Any {
  void* value;
  void (*parse)(void*, const std::string&);
  std::string (*show)(void*);
};
struct Member {
  const char* name;
  Any any;
};
using Members = std::vector<Member>;

static std::string hex(uint64_t v, int digits) {
  char text[20];
  std::snprintf(text, sizeof text, "%0*" PRIx64, digits, v);
  return text;
}

static std::string unhex(const std::string& token) {
  std::string bytes;
  for (size_t i = 1; i < token.size(); i += 2) bytes += static_cast<char>(std::stoi(token.substr(i, 2), nullptr, 16));
  return bytes;
}

static void parseMembers(const Members& all) {
  for (std::string name; (name = next()) != "}";) {
    for (const Member& m : all) {
      if (name == m.name) m.any.parse(m.any.value, next());
    }
  }
}

static std::string showMembers(const Members& all) {
  std::string text = "{ ";
  for (const Member& m : all) {
    const std::string value = m.any.show(m.any.value);
    if (!value.empty()) text += m.name + (" " + value) + " ";
  }
  return text + "}";
}

template <class T, class = void> constexpr bool isOptional = false;
template <class T> constexpr bool isOptional<T, std::void_t<decltype(T::present), decltype(T::value), decltype(std::declval<T>() = std::declval<T>().value)>> = true;
template <class T> constexpr bool isVector = false;
template <class T> constexpr bool isVector<std::vector<T>> = true;

template <class T> void parse(T& v, const std::string& token) {
  if constexpr (isOptional<T>) {
    v.present = true;
    parse(v.value, token);
  } else if constexpr (isVector<T>) {
    if constexpr (std::is_same_v<T, std::vector<uint8_t>>) {
      if (token[0] == 'x') {
        for (char c : unhex(token)) v.push_back(static_cast<uint8_t>(c));
        return;
      }
    }
    for (std::string first; (first = next()) != "]";) {
      typename T::value_type item{};
      parse(item, first);
      v.push_back(item);
    }
  } else if constexpr (std::is_same_v<T, std::array<double, 4>>) {
    for (double& c : v) parse(c, next());
    next();
  } else if constexpr (std::is_same_v<T, std::string>) {
    v = unhex(token);
  } else if constexpr (std::is_same_v<T, bool>) {
    v = token == "btrue";
  } else if constexpr (std::is_same_v<T, double>) {
    const uint64_t bits = std::strtoull(&token[1], nullptr, 16);
    std::memcpy(&v, &bits, 8);
  } else if constexpr (std::is_integral_v<T>) {
    v = static_cast<T>(std::strtoull(&token[1], nullptr, 10));
  } else {
    parseMembers(members(v));
  }
}

template <class T> std::string show(T& v) {
  if constexpr (isOptional<T>) {
    return v.present ? show(v.value) : "";
  } else if constexpr (isVector<T> || std::is_same_v<T, std::array<double, 4>>) {
    std::string text = "[ ";
    for (typename T::value_type item : v) text.append(show(item)).append(" ");
    return text.append("]");
  } else if constexpr (std::is_same_v<T, std::string>) {
    std::string text = "s";
    for (char c : v) text += hex(static_cast<uint8_t>(c), 2);
    return text;
  } else if constexpr (std::is_same_v<T, bool>) {
    return v ? "btrue" : "bfalse";
  } else if constexpr (std::is_same_v<T, double>) {
    uint64_t bits = 0x7ff8000000000000;
    if (!std::isnan(v)) std::memcpy(&bits, &v, 8);
    return "n" + hex(bits, 16);
  } else if constexpr (std::is_integral_v<T>) {
    return "i" + std::to_string(v);
  } else {
    return showMembers(members(v));
  }
}

template <class T> Any any(T& v) {
  return {&v, [](void* p, const std::string& token) { parse(*static_cast<T*>(p), token); }, [](void* p) { return show(*static_cast<T*>(p)); }};
}

[[maybe_unused]] static Any counter(int& n) {
  return {&n, nullptr, [](void* p) { return *static_cast<int*>(p) ? show(*static_cast<int*>(p)) : ""; }};
}

#include "members.h"

template <class T> T parsed() {
  T v{};
  parse(v, next());
  return v;
}

template <class Packet, class... History> std::string code(const std::string& verb) {
  static Packet reused; // so that anything stale would show
  static std::tuple<History...> sent, received;
  if (verb == "decode") {
    const auto data = parsed<std::vector<uint8_t>>();
    const std::vector<uint8_t> exact(data); // with no spare capacity to hide a read past the end
    return decode(exact.data(), exact.size(), reused, std::get<History>(received)...) ? "error" : show(reused);
  }
  std::vector<uint8_t> out = {1, 2, 3};
  if (encode(parsed<Packet>(), out, std::get<History>(sent)...)) return out.size() == 3 ? "error" : "out was changed";
  std::string text = "x";
  for (size_t i = 3; i < out.size(); i++) text += hex(out[i], 2);
  return text;
}

template <class T> std::string applied(void (*apply)(T&, const T&)) {
  T held = parsed<T>();
  apply(held, parsed<T>());
  return show(held);
}

template <class T> std::string chosen(bool (*changes)(const T&, const std::vector<T>&, T&)) {
  T now = parsed<T>(), send;
  bool changed = changes(now, parsed<std::vector<T>>(), send);
  return show(send) + " " + show(changed);
}

static std::string answer(const std::string& layout, const std::string& verb) {
#include "entries.h"
  return "no such layout";
}

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    tokens = std::istringstream(line);
    const std::string layout = next(), verb = next();
    std::cout << answer(layout, verb) << "\n";
  }
}
