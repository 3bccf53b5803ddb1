// The model of apps/dem, as one would write it for one core: doubles, cells, and a half list of
// neighbours, so that each pair is computed once.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <vector>

namespace {

struct Vec {
  double x = 0, y = 0, z = 0;
};
Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec operator*(double s, Vec a) { return {s * a.x, s * a.y, s * a.z}; }
double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vec cross(Vec a, Vec b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

struct Ball {
  Vec position, velocity, rim, force, twist, listed;
  double radius, lightness;
  int number;
};

struct Wall {
  Vec normal;
  double offset, friction;
};

struct Model {
  double time_step, skin, gravity, normal_modulus, shear_modulus, damping, friction;
};

/// `other` is a later ball, or -1 - the number of a wall.
struct Pair {
  int other;
  Vec shear;
};

struct Bed {
  std::vector<Ball> balls;
  std::vector<Wall> walls;
  Model model;
  std::vector<int> starts;
  std::vector<Pair> pairs;

  /// The first time, it also puts the balls in the order of their cells.
  void list_neighbours() {
    const int n = static_cast<int>(balls.size());
    Vec low = balls[0].position, high = low;
    double side = 0;
    for (const Ball& ball : balls) {
      const Vec at = ball.position;
      low = {std::min(low.x, at.x), std::min(low.y, at.y), std::min(low.z, at.z)};
      high = {std::max(high.x, at.x), std::max(high.y, at.y), std::max(high.z, at.z)};
      side = std::max(side, 2 * ball.radius + model.skin);
    }
    const auto along = [&](double length) { return static_cast<int>(length / side) + 1; };
    const int nx = along(high.x - low.x) + 2, ny = along(high.y - low.y) + 2;
    const auto cell_of = [&](const Ball& ball) {
      const Vec at = ball.position - low;
      return (along(at.z) * ny + along(at.y)) * nx + along(at.x);
    };
    if (starts.empty()) {
      std::ranges::stable_sort(balls, {}, cell_of);
      starts.resize(n + 1);
    }
    std::vector<int> head(nx * ny * (along(high.z - low.z) + 2), -1), next(n);
    for (int i = n - 1; i >= 0; --i) {
      int& first = head[cell_of(balls[i])];
      next[i] = first;
      first = i;
    }
    std::vector<int> new_starts{0};
    std::vector<Pair> new_pairs;
    for (int i = 0; i < n; ++i) {
      Ball& ball = balls[i];
      const auto add = [&](int other) {
        Pair pair{other, {}};
        for (int k = starts[i]; k < starts[i + 1]; ++k) {
          if (pairs[k].other == other) pair = pairs[k];
        }
        new_pairs.push_back(pair);
      };
      const int cell = cell_of(ball);
      for (int k = 0; k < 27; ++k) {
        const int near = cell + ((k / 9 - 1) * ny + k / 3 % 3 - 1) * nx + k % 3 - 1;
        for (int j = head[near]; j >= 0; j = next[j]) {
          if (j <= i) continue;
          const Vec apart = ball.position - balls[j].position;
          const double reach = ball.radius + balls[j].radius + model.skin;
          if (dot(apart, apart) < reach * reach) add(j);
        }
      }
      for (int w = 0; w < static_cast<int>(walls.size()); ++w) {
        if (dot(walls[w].normal, ball.position) - walls[w].offset < ball.radius + model.skin)
          add(-1 - w);
      }
      new_starts.push_back(static_cast<int>(new_pairs.size()));
      ball.listed = ball.position;
    }
    starts = std::move(new_starts);
    pairs = std::move(new_pairs);
  }

  /// The force on the first ball, and the twist on both.
  std::array<Vec, 2> contact(Vec normal, double overlap, double radius, double lightness,
                             Vec velocity, Vec rim, double friction, double elapsed,
                             Vec& shear) const {
    const double patch = std::sqrt(radius * overlap);
    const double spring = model.normal_modulus * patch, shear_spring = model.shear_modulus * patch;
    const double dashpot = model.damping * std::sqrt(spring / lightness);
    const double parting = dot(velocity, normal);
    const double push = spring * overlap - dashpot * parting;
    const Vec slip = velocity - parting * normal - cross(rim, normal);
    shear = shear + elapsed * slip - dot(shear, normal) * normal;
    Vec drag = -shear_spring * shear - dashpot * slip;
    const double limit = friction * push, square = dot(drag, drag);
    if (square > limit * limit) {
      drag = std::abs(limit) / std::sqrt(square) * drag;
      shear = -1 / shear_spring * (drag + dashpot * slip);
    }
    return {push * normal + drag, cross(drag, normal)};
  }

  /// A ball's forces are whole once its own pairs are done, so it moves in the same pass.
  bool step(double kick, double elapsed) {
    bool is_stale = false;
    for (std::size_t i = 0; i < balls.size(); ++i) {
      Ball& ball = balls[i];
      Vec force = ball.force, twist = ball.twist;
      for (int k = starts[i]; k < starts[i + 1]; ++k) {
        Pair& pair = pairs[k];
        std::array<Vec, 2> load;
        if (pair.other < 0) {
          const Wall& wall = walls[-1 - pair.other];
          const double overlap = ball.radius + wall.offset - dot(wall.normal, ball.position);
          if (overlap <= 0) {
            pair.shear = {};
            continue;
          }
          load = contact(wall.normal, overlap, ball.radius, ball.lightness, ball.velocity, ball.rim,
                         wall.friction, elapsed, pair.shear);
        } else {
          Ball& other = balls[pair.other];
          const Vec apart = ball.position - other.position;
          const double square = dot(apart, apart), touch = ball.radius + other.radius;
          if (square >= touch * touch) {
            pair.shear = {};
            continue;
          }
          const double distance = std::sqrt(square);
          load = contact(1 / distance * apart, touch - distance, ball.radius * other.radius / touch,
                         ball.lightness + other.lightness, ball.velocity - other.velocity,
                         ball.rim + other.rim, model.friction, elapsed, pair.shear);
          other.force = other.force - load[0];
          other.twist = other.twist + load[1];
        }
        force = force + load[0];
        twist = twist + load[1];
      }
      ball.velocity = ball.velocity + kick * (ball.lightness * force + Vec{0, 0, model.gravity});
      ball.rim = ball.rim + 2.5 * kick * ball.lightness * twist;
      ball.position = ball.position + model.time_step * ball.velocity;
      ball.force = ball.twist = {};
      const Vec moved = ball.position - ball.listed;
      is_stale |= 4 * dot(moved, moved) > model.skin * model.skin;
    }
    return is_stale;
  }
};

}  // namespace

/// A row of `spheres` is the diameter, the density and the position, and they start at rest.
/// `seconds` leaves out the first listing, as Treadle's and LAMMPS's do.
extern "C" void dem(double* positions, double* seconds, const double* spheres, std::int64_t n,
                    const double* walls, std::int64_t wall_count, const double* model,
                    std::int64_t steps) {
  Bed bed{.model = {model[0], model[1], model[2], model[3], model[4], model[5], model[6]}};
  for (int i = 0; i < n; ++i, spheres += 5) {
    bed.balls.push_back({.position = {spheres[2], spheres[3], spheres[4]},
                         .radius = spheres[0] / 2,
                         .lightness = 6 / (M_PI * spheres[1] * std::pow(spheres[0], 3)),
                         .number = i});
  }
  for (int w = 0; w < wall_count; ++w, walls += 5)
    bed.walls.push_back({{walls[0], walls[1], walls[2]}, walls[3], walls[4]});
  bed.list_neighbours();
  const std::clock_t start = std::clock();
  const double dt = bed.model.time_step;
  for (std::int64_t step = 0; step < steps; ++step) {
    if (bed.step(step == 0 ? dt / 2 : dt, step == 0 ? 0 : dt)) bed.list_neighbours();
  }
  *seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  for (const Ball& ball : bed.balls) {
    const Vec at = ball.position;
    std::ranges::copy(std::array{at.x, at.y, at.z}, positions + 3 * ball.number);
  }
}
