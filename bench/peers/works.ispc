// The works of programs/fast.tdl in ISPC. Each function launches one task a thread.

#define SHARE(count, part) (uniform int)((uniform int64)(count) * (part) / taskCount)
#define BAND(r, first, count)                           \
  for (uniform int r = first + SHARE(count, taskIndex), \
                   end = first + SHARE(count, taskIndex + 1); r < end; ++r)

#define CELLS 64
static const uniform float PATH = 1.6f, ABSORBED = 0.015f, G = 0.82f, SOFTENING = 0.01f;

task void photons_task(uniform double grid[], uniform int count) {
  uniform double own[CELLS * CELLS];
  foreach (i = 0 ... CELLS * CELLS) own[i] = 0;
  RNGState rng;
  seed_rng(&rng, (taskIndex * programCount + programIndex + 1) * 0x9E3779B1u);
  foreach (photon = SHARE(count, taskIndex) ... SHARE(count, taskIndex + 1)) {
    float x = 0, y = 0, z = 0, ux = 0, uy = 0, uz = 1, weight = 1;
    while (true) {
      // The generator advances every lane, so masking its state would only cost time.
      float chance[3];
      unmasked {
        for (uniform int i = 0; i < 3; ++i) chance[i] = frandom(&rng);
      }
      float step = -PATH * log(1 - chance[0]);
      x += step * ux;
      y += step * uy;
      z += step * uz;
      if (z < 0 || z >= CELLS) break;
      int cell = min((int)sqrt(x * x + y * y), CELLS - 1) * CELLS + (int)z;
      float deposit = weight * ABSORBED;
      foreach_active (lane) own[extract(cell, lane)] += extract(deposit, lane);
      weight *= 1 - ABSORBED;
      float t = (1 - G * G) / (1 - G + 2 * G * chance[1]);
      float cosine = (1 + G * G - t * t) / (2 * G);
      float sine = sqrt(max(1 - cosine * cosine, 0.0f));
      float a, b;
      sincos(2 * PI * chance[2], &b, &a);
      a *= sine;
      b *= sine;
      float k = a * ux + b * uy;
      float along = cosine - k / (1 + abs(uz));
      ux = a + along * ux;
      uy = b + along * uy;
      uz = cosine * uz - (uz < 0 ? -k : k);
    }
  }
  foreach (i = 0 ... CELLS * CELLS) grid[taskIndex * CELLS * CELLS + i] = own[i];
}

export void photons(uniform int threads, uniform double grid[], uniform int count) {
  uniform double* uniform grids = uniform new uniform double[threads * CELLS * CELLS];
  launch[threads] photons_task(grids, count);
  sync;
  foreach (i = 0 ... CELLS * CELLS) {
    grid[i] = 0;
    for (uniform int part = 0; part < threads; ++part) grid[i] += grids[part * CELLS * CELLS + i];
  }
  delete[] grids;
}

task void mandelbrot_task(uniform int steps[], uniform int size, uniform int limit) {
  uniform float scale = 3.0d / size;
  // Rows are dealt out in turn, since their costs differ.
  for (uniform int row = taskIndex; row < size; row += taskCount) {
    foreach (column = 0 ... size) {
      float cx = column * scale - 2, cy = row * scale - 1.5f, x = 0, y = 0;
      int step;
      for (step = 0; step < limit; ++step) {
        if (x * x + y * y > 4) break;
        float next_x = x * x - y * y + cx, next_y = 2 * x * y + cy;
        unmasked {
          x = next_x;
          y = next_y;
        }
      }
      steps[row * size + column] = step;
    }
  }
}

export void mandelbrot(uniform int threads, uniform int steps[], uniform int size,
                       uniform int limit) {
  launch[threads] mandelbrot_task(steps, size, limit);
}

task void sweep_task(uniform float out[], uniform float u[], uniform int h, uniform int w) {
  BAND (y, 1, h - 2) {
    foreach (i = y * w + 1 ... y * w + w - 1) {
      out[i] = 0.25f * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1]);
    }
  }
}

export void relax(uniform int threads, uniform float out[], uniform float other[],
                  uniform float start[], uniform int h, uniform int w, uniform int sweeps) {
  memcpy(out, start, h * w * sizeof(uniform float));
  memcpy(other, start, h * w * sizeof(uniform float));
  for (uniform int left = sweeps; left > 0; --left) {
    launch[threads] sweep_task(left % 2 ? out : other, left % 2 ? other : out, h, w);
    sync;
  }
}

// Scalar counting is faster than gathering and scattering a set of bins for each lane.
task void histogram_task(uniform int64 bins[], uniform uint8 data[], uniform int n) {
  uniform int own[256];
  foreach (i = 0 ... 256) own[i] = 0;
  BAND (i, 0, n) ++own[data[i]];
  for (uniform int i = 0; i < 256; ++i) atomic_add_global(&bins[i], (uniform int64)own[i]);
}

export void histogram(uniform int threads, uniform int64 bins[], uniform uint8 data[],
                      uniform int n) {
  foreach (i = 0 ... 256) bins[i] = 0;
  launch[threads] histogram_task(bins, data, n);
}

task void softmax_task(uniform float out[], uniform float x[], uniform int rows, uniform int n) {
  BAND (r, 0, rows) {
    float tops = x[r * n], totals = 0;
    foreach (i = r * n ... r * n + n) tops = max(tops, x[i]);
    uniform float top = reduce_max(tops);
    foreach (i = r * n ... r * n + n) {
      float power = exp(x[i] - top);
      out[i] = power;
      totals += power;
    }
    uniform float scale = 1 / reduce_add(totals);
    foreach (i = r * n ... r * n + n) out[i] *= scale;
  }
}

export void softmax(uniform int threads, uniform float out[], uniform float x[], uniform int rows,
                    uniform int n) {
  launch[threads] softmax_task(out, x, rows, n);
}

task void stencil_task(uniform float out[], uniform float image[], uniform int h, uniform int w) {
  BAND (y, 0, h) {
    foreach (x = 0 ... w) {
      // A clamped column makes a gather, so only gangs at an edge take one.
      uniform bool is_inside = all(x >= 2 & x < w - 2);
      float total = 0;
      for (uniform int dy = -2; dy <= 2; ++dy) {
        uniform float* uniform row = image + clamp(y + dy, 0, h - 1) * w;
        if (is_inside) {
          total += row[x - 2] + row[x - 1] + row[x] + row[x + 1] + row[x + 2];
        } else {
          for (uniform int dx = -2; dx <= 2; ++dx) total += row[clamp(x + dx, 0, w - 1)];
        }
      }
      out[y * w + x] = total / 25;
    }
  }
}

export void stencil(uniform int threads, uniform float out[], uniform float image[], uniform int h,
                    uniform int w) {
  launch[threads] stencil_task(out, image, h, w);
}

task void nbody_task(uniform float out[], uniform float bodies[], uniform int n) {
  foreach (i = SHARE(n, taskIndex) ... SHARE(n, taskIndex + 1)) {
    float x = bodies[i], y = bodies[n + i], z = bodies[2 * n + i], ax = 0, ay = 0, az = 0;
    for (uniform int j = 0; j < n; ++j) {
      float dx = bodies[j] - x, dy = bodies[n + j] - y, dz = bodies[2 * n + j] - z;
      float inverse = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
      float scale = bodies[3 * n + j] * inverse * inverse * inverse;
      ax += scale * dx;
      ay += scale * dy;
      az += scale * dz;
    }
    out[i] = ax;
    out[n + i] = ay;
    out[2 * n + i] = az;
  }
}

export void nbody(uniform int threads, uniform float out[], uniform float bodies[], uniform int n) {
  launch[threads] nbody_task(out, bodies, n);
}
