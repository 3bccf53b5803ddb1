// Block Lucas-Kanade flow and semi-Lagrangian extrapolation in plain C++, by the steps of
// apps/nowcast.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

constexpr int block = 16;
constexpr int margin = block + 1;
constexpr float stiffness = block * block;

struct Vector {
  float y = 0;
  float x = 0;
  Vector operator+(Vector other) const { return {y + other.y, x + other.x}; }
  Vector operator-(Vector other) const { return {y - other.y, x - other.x}; }
  Vector operator*(float factor) const { return {y * factor, x * factor}; }
};

template <class T>
struct Grid {
  Grid(int rows, int columns, T fill = {})
      : rows(rows), columns(columns), cells(std::size_t(rows) * columns, fill) {}
  T* operator[](int row) { return &cells[std::size_t(row) * columns]; }
  const T* operator[](int row) const { return &cells[std::size_t(row) * columns]; }
  int rows;
  int columns;
  std::vector<T> cells;
};

struct Equations {
  float yy = 0, xy = 0, xx = 0, y = 0, x = 0;
};

int blocks(int size) { return (size + block - 1) / block; }
int size_at(int size, int level) { return ((size - 1) >> level) + 1; }
int padded(int size, int level) { return blocks(size_at(size, level)) * block + 2 * margin; }

Vector flow_at(const Grid<Vector>& flow, Vector place) {
  const float y = std::clamp((place.y + 0.5F) / block - 0.5F, 0.0F, flow.rows - 1.0F);
  const float x = std::clamp((place.x + 0.5F) / block - 0.5F, 0.0F, flow.columns - 1.0F);
  const int j = int(y), below = std::min(j + 1, flow.rows - 1);
  const int i = int(x), beside = std::min(i + 1, flow.columns - 1);
  const Vector upper = flow[j][i] + (flow[j][beside] - flow[j][i]) * (x - i);
  const Vector lower = flow[below][i] + (flow[below][beside] - flow[below][i]) * (x - i);
  return upper + (lower - upper) * (y - j);
}

float quantised(float echo) { return std::rint(std::clamp(echo, 0.0F, 254.0F)); }

float smoothed(const float* middle, int stride) {
  constexpr float shares[] = {1, 3, 3, 1};
  float total = 0, weight = 0;
  for (int k = 0; k < 4; ++k) {
    const float value = middle[(k - 1) * stride];
    total += std::isnan(value) ? 0 : shares[k] * value;
    weight += std::isnan(value) ? 0 : shares[k];
  }
  return weight >= 4 ? total / weight : NAN;
}

Grid<float> halved(const Grid<float>& large, int rows, int columns) {
  Grid<float> small(rows, columns, NAN);
  std::vector<float> line(large.columns);
  for (int y = margin / 2 + 1; y < rows && 2 * y - margin < large.rows - 2; ++y) {
    for (int x = 0; x < large.columns; ++x)
      line[x] = smoothed(large[2 * y - margin] + x, large.columns);
    for (int x = margin / 2 + 1; x < columns && 2 * x - margin < large.columns - 2; ++x)
      small[y][x] = quantised(smoothed(&line[2 * x - margin], 1));
  }
  return small;
}

void add_pair(const Grid<float>& before, const Grid<float>& now, int top, int left, Vector velocity,
              float gap, Equations& all) {
  const float y = std::clamp(top - gap * velocity.y, 0.0F, float(now.rows - margin));
  const float x = std::clamp(left - gap * velocity.x, 0.0F, float(now.columns - margin));
  const float down = y - int(y), right = x - int(x);
  const int stride = now.columns;
  Equations sums;
  for (int j = 0; j < block; ++j) {
    const float* old = before[int(y) + j] + int(x);
    const float* own = now[top + j] + left;
    for (int i = 0; i < block; ++i) {
      const float upper = old[i] + right * (old[i + 1] - old[i]);
      const float lower = old[i + stride] + right * (old[i + stride + 1] - old[i + stride]);
      const float dt = upper + down * (lower - upper) - own[i];
      const float dy = own[i + stride] - own[i - stride], dx = own[i + 1] - own[i - 1];
      if (std::isnan(dt + dy + dx)) continue;
      sums.yy += dy * dy;
      sums.xy += dy * dx;
      sums.xx += dx * dx;
      sums.y += dy * dt;
      sums.x += dx * dt;
    }
  }
  all.yy += sums.yy / 4;
  all.xy += sums.xy / 4;
  all.xx += sums.xx / 4;
  all.y += (sums.yy * velocity.y + sums.xy * velocity.x) / 4 + sums.y / (2 * gap);
  all.x += (sums.xy * velocity.y + sums.xx * velocity.x) / 4 + sums.x / (2 * gap);
}

Vector solve_window(const Grid<Equations>& equations, int row, int column, Vector prior) {
  constexpr float window[] = {0.0625, 0.25, 0.375, 0.25, 0.0625};
  Equations all{stiffness, 0, stiffness, stiffness * prior.y, stiffness * prior.x};
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) {
      const Equations& each = equations[std::clamp(row + j - 2, 0, equations.rows - 1)]
                                       [std::clamp(column + i - 2, 0, equations.columns - 1)];
      const float weight = window[j] * window[i];
      all = {all.yy + weight * each.yy, all.xy + weight * each.xy, all.xx + weight * each.xx,
             all.y + weight * each.y, all.x + weight * each.x};
    }
  }
  const float determinant =
      std::max(all.yy * all.xx - all.xy * all.xy, stiffness * (all.yy + all.xx - stiffness));
  return Vector{all.xx * all.y - all.xy * all.x, all.yy * all.x - all.xy * all.y} *
         (1 / determinant);
}

float sample(const float* frame, int h, int w, float y, float x) {
  const float held_y = std::clamp(y, 0.0F, h - 1.0F), held_x = std::clamp(x, 0.0F, w - 1.0F);
  if (std::abs(y - held_y) > 0.5F || std::abs(x - held_x) > 0.5F) return NAN;
  const int j = std::min(int(held_y), h - 2), i = std::min(int(held_x), w - 2);
  const float down = held_y - j, right = held_x - i;
  const float* at = frame + std::size_t(j) * w + i;
  const float upper = at[0] + right * (at[1] - at[0]), lower = at[w] + right * (at[w + 1] - at[w]);
  const float between = upper + down * (lower - upper);
  return std::isnan(between) ? at[(down < 0.5F ? 0 : w) + (right < 0.5F ? 0 : 1)] : between;
}

}  // namespace

extern "C" void motion(Vector* out, const float* frames, const float* gaps, std::int64_t count,
                       std::int64_t h, std::int64_t w) {
  int levels = 1;
  while (size_at(std::max(h, w), levels - 1) > 2 * block &&
         size_at(std::min(h, w), levels) >= block / 2)
    ++levels;
  std::vector<std::vector<Grid<float>>> pyramids(count);
  for (int k = 0; k < count; ++k) {
    Grid<float>& base = pyramids[k].emplace_back(padded(h, 0), padded(w, 0), NAN);
    for (int y = 0; y < h; ++y) {
      for (int x = 0; x < w; ++x)
        base[y + margin][x + margin] = quantised(4 * (frames[(k * h + y) * w + x] - 10));
    }
    for (int level = 1; level < levels; ++level)
      pyramids[k].push_back(halved(pyramids[k].back(), padded(h, level), padded(w, level)));
  }
  Grid<Vector> flow(1, 1);
  for (int level = levels - 1; level >= 0; --level) {
    Grid<Vector> prior(blocks(size_at(h, level)), blocks(size_at(w, level)));
    for (int j = 0; j < prior.rows; ++j) {
      for (int i = 0; i < prior.columns; ++i)
        prior[j][i] = flow_at(flow, {j * 8 + 3.5F, i * 8 + 3.5F}) * 2;
    }
    flow = prior;
    for (int iteration = 0; iteration < 3; ++iteration) {
      Grid<Equations> equations(flow.rows, flow.columns);
      for (int j = 0; j < flow.rows; ++j) {
        for (int i = 0; i < flow.columns; ++i) {
          for (int k = 1; k < count; ++k) {
            add_pair(pyramids[k - 1][level], pyramids[k][level], margin + j * block,
                     margin + i * block, flow[j][i], gaps[k - 1], equations[j][i]);
          }
        }
      }
      for (int j = 0; j < flow.rows; ++j) {
        for (int i = 0; i < flow.columns; ++i)
          flow[j][i] = solve_window(equations, j, i, prior[j][i]);
      }
    }
  }
  std::ranges::copy(flow.cells, out);
}

extern "C" void extrapolate(float* out, const float* frame, const Vector* velocities,
                            std::int64_t h, std::int64_t w, float lead) {
  Grid<Vector> flow(blocks(h), blocks(w));
  std::copy_n(velocities, flow.cells.size(), flow.cells.begin());
  const int steps = int(std::ceil(lead / 5));
  const float step = -lead / steps;
  const auto before = [](int pixel) { return (pixel + block / 2) / block; };
  const auto way = [](int pixel) { return ((pixel + block / 2) % block + 0.5F) / block; };
  Grid<Vector> lines(flow.rows + 2, w);
  std::vector<Vector> shifts(flow.columns + 2);
  for (int j = 0; j < flow.rows + 2; ++j) {
    for (int i = 0; i < flow.columns + 2; ++i) {
      const Vector centre{j * block - 8.5F, i * block - 8.5F};
      Vector at = centre;
      for (int k = 0; k < steps; ++k)
        at = at + flow_at(flow, at + flow_at(flow, at) * (step / 2)) * step;
      shifts[i] = at - centre;
    }
    for (int x = 0; x < w; ++x) {
      const Vector left = shifts[before(x)], right = shifts[before(x) + 1];
      lines[j][x] = left + (right - left) * way(x);
    }
  }
  for (int y = 0; y < h; ++y) {
    const Vector *upper = lines[before(y)], *lower = lines[before(y) + 1];
    for (int x = 0; x < w; ++x) {
      const Vector shift = upper[x] + (lower[x] - upper[x]) * way(y);
      out[y * w + x] = sample(frame, h, w, y + shift.y, x + shift.x);
    }
  }
}
