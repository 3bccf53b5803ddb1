// Mid-term conflict detection on a plane, for level flights whose waypoints share their times. It
// prunes by boxes and by the same bound as Treadle, and searches and integrates at the same points.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

constexpr float separation = 5, along_rate = 0.25F, cross_rate = 1 / 57.0F, cross_limit = 1;
constexpr float nodes[8] = {0.09501251F, 0.28160355F, 0.45801678F, 0.61787624F,
                            0.75540441F, 0.86563120F, 0.94457502F, 0.98940093F};
constexpr float weights[8] = {0.18945061F, 0.18260342F, 0.16915652F, 0.14959599F,
                              0.12462897F, 0.09515851F, 0.06225352F, 0.02715246F};

struct Leg {
  float across(float delay) const {
    return std::min(cross_rate * (flown + speed * delay), cross_limit);
  }

  float x, y, vx, vy, speed, flown;
};

struct Box {
  float left, right, bottom, top, altitude;
};

float within_circle(float x, float y, float xx, float xy, float yy) {
  const float excess = (xx - yy) / 2, gap = std::sqrt(excess * excess + xy * xy);
  float ux = std::abs(excess) + gap + 1e-15F, uy = xy;
  if (excess < 0) std::swap(ux, uy);
  const float scale = 1 / (std::sqrt(ux * ux + uy * uy) * separation);
  float along = std::abs(x * ux + y * uy) * scale, across = std::abs(y * ux - x * uy) * scale;
  float major = std::max(std::sqrt((xx + yy) / 2 + gap) / separation, 1e-4F);
  float minor = std::max(std::sqrt(std::max((xx + yy) / 2 - gap, 0.0F)) / separation, 1e-4F);
  if (major < 0.1F && minor * across > major * along) {
    std::swap(along, across);
    std::swap(major, minor);
  }
  const float low = std::asin(std::clamp(across - 4.2F * minor, -1.0F, 1.0F));
  const float high = std::asin(std::min(across + 4.2F * minor, 1.0F));
  const float inner = 0.70710678F / major, outer = 0.70710678F / minor;
  float total = 0;
  for (int node = 0; node < 16 && low < high; ++node) {
    const float angle = (low + high + (high - low) * (node % 2 ? -1 : 1) * nodes[node / 2]) / 2;
    const float chord = std::cos(angle), height = (std::sin(angle) - across) * outer;
    total += weights[node / 2] * chord * std::exp(-height * height) *
             (std::erf((chord - along) * inner) + std::erf((chord + along) * inner));
  }
  return total * (high - low) / 2 * outer * 0.28209479F;
}

float probability(const Leg& a, const Leg& b, float start, float delay) {
  float xx = 0, xy = 0, yy = 0;
  for (const Leg* leg : {&a, &b}) {
    const float along = along_rate * (start + delay), across = leg->across(delay);
    const float hx = leg->vx / leg->speed, hy = leg->vy / leg->speed;
    xx += along * along * hx * hx + across * across * hy * hy;
    xy += (along * along - across * across) * hx * hy;
    yy += along * along * hy * hy + across * across * hx * hx;
  }
  return within_circle(a.x - b.x + (a.vx - b.vx) * delay, a.y - b.y + (a.vy - b.vy) * delay, xx, xy,
                       yy);
}

float peak(const Leg& a, const Leg& b, float start, float duration, float deviates) {
  const float x = a.x - b.x, y = a.y - b.y, vx = a.vx - b.vx, vy = a.vy - b.vy;
  const float along = along_rate * (start + duration);
  const float first = std::max(along, a.across(duration)),
              second = std::max(along, b.across(duration));
  const float reach = separation + deviates * std::sqrt(first * first + second * second);
  const float closing = std::max(vx * vx + vy * vy, 1e-12F), closest = -(x * vx + y * vy) / closing;
  const float miss_x = x + closest * vx, miss_y = y + closest * vy;
  const float room = reach * reach - miss_x * miss_x - miss_y * miss_y;
  if (room < 0) return 0;
  const float half = std::sqrt(room / closing);
  const float open = std::max(closest - half, 0.0F), close = std::min(closest + half, duration);
  if (open > close) return 0;
  float best = -1, best_delay = 0, step = (close - open) / 7;
  const auto attempt = [&](float delay) {
    delay = std::clamp(delay, open, close);
    if (const float value = probability(a, b, start, delay); value > best) {
      best = value;
      best_delay = delay;
    }
  };
  attempt(closest);
  for (int sample = 0; sample < 8; ++sample) attempt(open + step * sample);
  for (int halving = 0; halving < 4; ++halving) {
    const float centre = best_delay;
    step /= 2;
    attempt(centre - step);
    attempt(centre + step);
  }
  return best;
}

}  // namespace

/// `places` is `[count, points, 3]`. Rows of `found` get the two aircraft and their probability.
extern "C" void detect(float* found, std::int64_t room, const float* places, const float* altitudes,
                       const float* times, std::int64_t count, std::int64_t points, float threshold,
                       float deviates) {
  const float margin = (separation + deviates * 1.41421356F * along_rate * times[points - 1]) / 2;
  std::vector<Leg> legs(count * points);
  std::vector<Box> boxes;
  for (std::int64_t i = 0; i < count; ++i) {
    Box box{1e9F, -1e9F, 1e9F, -1e9F, altitudes[i]};
    float flown = 0;
    for (std::int64_t k = 0; k < points; ++k) {
      const float* at = &places[(i * points + k) * 3];
      box = {std::min(box.left, at[0] - margin), std::max(box.right, at[0] + margin),
             std::min(box.bottom, at[1] - margin), std::max(box.top, at[1] + margin), box.altitude};
      if (k + 1 == points) break;
      const float duration = times[k + 1] - times[k];
      const float vx = (at[3] - at[0]) / duration, vy = (at[4] - at[1]) / duration;
      legs[i * points + k] = {at[0], at[1], vx, vy, std::hypot(vx, vy), flown};
      flown += std::hypot(vx, vy) * duration;
    }
    boxes.push_back(box);
  }
  for (std::int64_t i = 0; i < count; ++i) {
    for (std::int64_t j = i + 1; j < count; ++j) {
      const Box &a = boxes[i], &b = boxes[j];
      if (std::abs(a.altitude - b.altitude) >= 1000 || a.left > b.right || b.left > a.right ||
          a.bottom > b.top || b.bottom > a.top)
        continue;
      float worst = 0;
      for (std::int64_t k = 0; k + 1 < points; ++k)
        worst = std::max(worst, peak(legs[i * points + k], legs[j * points + k], times[k],
                                     times[k + 1] - times[k], deviates));
      if (worst < threshold || room-- <= 0) continue;
      *found++ = static_cast<float>(i);
      *found++ = static_cast<float>(j);
      *found++ = worst;
    }
  }
}
