import java.util.Arrays;
import java.util.stream.IntStream;

/** What works.tdl computes, in Java alone: over a sequential or a parallel stream of rows. */
record Plain(boolean isParallel) {
  private IntStream rows(int count) {
    return isParallel ? IntStream.range(0, count).parallel() : IntStream.range(0, count);
  }

  // In this order of the loops, the JIT vectorises the innermost.
  float[][] product(float[][] a, float[][] b) {
    float[][] c = new float[a.length][b[0].length];
    rows(a.length).forEach(i -> {
      for (int p = 0; p < b.length; p++) {
        float factor = a[i][p];
        float[] from = b[p], into = c[i];
        for (int j = 0; j < into.length; j++) {
          into[j] += factor * from[j];
        }
      }
    });
    return c;
  }

  int[][] mandelbrot(int size) {
    int[][] steps = new int[size][size];
    rows(size).forEach(row -> {
      for (int column = 0; column < size; column++) {
        float re = column * 3f / size - 2, im = row * 3f / size - 1.5f, x = 0, y = 0;
        int count = 0;
        while (count < 256 && x * x + y * y <= 4) {
          float next = x * x - y * y + re;
          y = 2 * x * y + im;
          x = next;
          count++;
        }
        steps[row][column] = count;
      }
    });
    return steps;
  }

  float[][] nbody(float[][] bodies) {
    float[] x = bodies[0], y = bodies[1], z = bodies[2], mass = bodies[3];
    float[][] pull = new float[3][x.length];
    rows(x.length).forEach(i -> {
      float ax = 0, ay = 0, az = 0;
      for (int j = 0; j < x.length; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float inverse = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        float scale = mass[j] * inverse * inverse * inverse;
        ax += scale * dx;
        ay += scale * dy;
        az += scale * dz;
      }
      pull[0][i] = ax;
      pull[1][i] = ay;
      pull[2][i] = az;
    });
    return pull;
  }

  int[] sorted(int[] keys) {
    IntStream all = Arrays.stream(keys);
    return (isParallel ? all.parallel() : all).sorted().toArray();
  }
}
