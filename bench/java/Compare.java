import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import treadle.Device;
import treadle.DeviceArray;
import treadle.FloatArray;
import treadle.IntArray;
import works.Works;

/** Takes a matrix size. Prints each work's name, and its best seconds in each of four forms. */
final class Compare {
  private Compare() {}

  static int hash(int index) {
    int mixed = index * 0x9E3779B1;
    return (mixed ^ mixed >>> 15) * 0x735A2D97;
  }

  static float[][] matrix(int rows, int columns) {
    float[][] matrix = new float[rows][columns];
    for (int i = 0; i < rows * columns; i++) {
      matrix[i / columns][i % columns] = (hash(i) >>> 8) * 0x1p-24f;
    }
    return matrix;
  }

  static double bestSeconds(int calls, Runnable work) {
    double best = Double.POSITIVE_INFINITY;
    for (int call = 0; call < calls; call++) {
      long start = System.nanoTime();
      work.run();
      best = Math.min(best, (System.nanoTime() - start) * 1e-9);
    }
    return best;
  }

  interface Form {
    Object of(Plain plain);
  }

  /** Both languages round each operation, so the results are equal to the bit. */
  static void compare(String name, Form java, Supplier<Object> copied, Supplier<DeviceArray> kept) {
    Object expected = java.of(new Plain(true));
    try (DeviceArray result = kept.get()) {
      if (!Objects.deepEquals(expected, copied.get())
          || !Objects.deepEquals(expected, result.toNested())) {
        throw new AssertionError("wrong result in " + name);
      }
    }
    System.out.println(
        name
            + " " + bestSeconds(4, () -> java.of(new Plain(false)))
            + " " + bestSeconds(4, () -> java.of(new Plain(true)))
            + " " + bestSeconds(10, copied::get)
            + " " + bestSeconds(10, () -> kept.get().close()));
  }

  public static void main(String[] words) {
    int size = Integer.parseInt(words[0]);
    Works works = new Works(Device.open("cpu"));
    float[][] a = matrix(size, size);
    float[][] bodies = matrix(4, 16 * size);
    int[] keys = new int[16 * size * size];
    Arrays.setAll(keys, Compare::hash);
    try (var keptA = FloatArray.of(a);
        var keptBodies = FloatArray.of(bodies);
        var keptKeys = IntArray.of(keys)) {
      compare("product", java -> java.product(a, a), () -> works.product(a, a),
          () -> works.product(keptA, keptA));
      compare("mandelbrot", java -> java.mandelbrot(2 * size), () -> {
        try (IntArray steps = works.mandelbrot(2 * size)) {
          return steps.toNested();
        }
      }, () -> works.mandelbrot(2 * size));
      compare("nbody", java -> java.nbody(bodies), () -> works.nbody(bodies),
          () -> works.nbody(keptBodies));
      compare("sorted", java -> java.sorted(keys), () -> works.sorted(keys),
          () -> works.sorted(keptKeys));
    }
  }
}
