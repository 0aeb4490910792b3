// Points of Ed25519's curve, by the formulas of RFC 8032, section 5.1. For public values only.
#pragma once

#include "libsign/curve/field.hpp"

namespace ratchetlog::sign::curve {

inline constexpr Element kOne{{1}};

// The point (x/z, y/z), with t = xy/z. Each member is as small as a product.
struct Point {
  Element x{};
  Element y = kOne;
  Element z = kOne;
  Element t{};
};

// The curve is -x^2 + y^2 = 1 + d x^2 y^2.
inline const Element& curve_d() {
  static const Element d = negative({{121665}}) * inverse({{121666}});
  return d;
}

// A point in the form that is cheapest to add to another.
struct Addend {
  explicit Addend(const Point& point)
      : y_plus_x(point.y + point.x),
        y_minus_x(point.y - point.x),
        twice_z(point.z + point.z),
        twice_dt((point.t + point.t) * curve_d()) {}

  Element y_plus_x;
  Element y_minus_x;
  Element twice_z;
  Element twice_dt;
};

inline Point added(const Point& point, const Addend& other, bool subtracts = false) {
  const Element a = (point.y - point.x) * (subtracts ? other.y_plus_x : other.y_minus_x);
  const Element b = (point.y + point.x) * (subtracts ? other.y_minus_x : other.y_plus_x);
  const Element c = point.t * other.twice_dt;
  const Element d = point.z * other.twice_z;
  const Element e = b - a, f = subtracts ? d + c : d - c, g = subtracts ? d - c : d + c, h = b + a;
  return {e * f, g * h, f * g, e * h};
}

// Requires times > 0. Only the last doubling needs to work out `t`.
inline Point doubled(Point point, unsigned times = 1) {
  for (;;) {
    const Element a = square(point.x), b = square(point.y), c = square(point.z);
    const Element h = a + b, e = h - square(point.x + point.y), g = a - b, f = c + c + g;
    point.x = e * f;
    point.y = g * h;
    point.z = f * g;
    if (--times > 0) continue;
    point.t = e * h;
    return point;
  }
}

inline Point negative(const Point& point) { return {negative(point.x), point.y, point.z, negative(point.t)}; }

inline bool has_small_order(const Point& point) { return encoded(doubled(point, 3).x) == Digest{}; }

// Requires the encoding of a point of the curve.
inline Point point_of(const Digest& bytes) {
  static const Element root_of_minus_one = square(power_for_roots({{2}})) * Element{{2}};
  const Element y = element_of(bytes);
  const Element u = square(y) - kOne, v = square(y) * curve_d() + kOne, v3 = square(v) * v;
  Element x = u * v3 * power_for_roots(u * square(v3) * v);
  if (encoded(v * square(x)) != encoded(u)) x = x * root_of_minus_one;
  if (is_odd(x) != (bytes.back() >= 0x80)) x = negative(x);
  return {x, y, kOne, x * y};
}

inline Digest encoded(const Point& point) {
  const Element scale = inverse(point.z);
  Digest bytes = encoded(point.y * scale);
  if (is_odd(point.x * scale)) bytes.back() |= 0x80;
  return bytes;
}

}  // namespace ratchetlog::sign::curve
