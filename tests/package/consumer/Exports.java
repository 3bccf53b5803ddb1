import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import mcml.Mcml;
import shapes.Shapes;
import treadle.Device;
import treadle.DoubleArray;
import treadle.FloatArray;
import treadle.IntArray;
import treadle.TreadleException;

/** Calls two exports on every device. It runs with -ea, and without a compiler in reach. */
final class Exports {
  private Exports() {}

  static void fails(Class<?> type, String text, Runnable action) {
    try {
      action.run();
    } catch (RuntimeException error) {
      assert type.isInstance(error) && error.getMessage().contains(text) : error;
      return;
    }
    throw new AssertionError("nothing failed with: " + text);
  }

  static void primitiveArrays(Shapes shapes) {
    try (var rows = shapes.rowSums(new int[][] {{1, 2, 3}, {4, 5, 6}}, true)) {
      assert Arrays.equals(rows.sums().toArray(), new int[] {12, 30}) && rows.all() == 42;
    }
    assert shapes.rowSums(new double[][] {{0.5, 0.25}}).all() == 0.75;
    assert shapes.rowSumsU32(new int[][] {{-1, 2}}).all() == 1;
    fails(TreadleException.class, "rows are empty", () -> shapes.rowSums(new double[2][0]));
    fails(IllegalArgumentException.class, "1 elements", () -> shapes.rowSums(new int[][] {{1, 2}, {3}}));

    float[][] z = {{0, 1}, {1, -2}};
    assert Arrays.equals(shapes.conjugateAll(z, new float[1][2]), new boolean[] {false, true});
    assert z[1][0] == 1 && z[1][1] == 2;
    fails(TreadleException.class, "twice", () -> shapes.conjugateAll(z, z));
    assert shapes.least(new float[0][]) == Float.POSITIVE_INFINITY;
    assert shapes.conjugateAll(new float[0][], new float[0][]).length == 0;
    fails(TreadleException.class, "last axis of 2", () -> shapes.conjugateAll(new float[1][3], z));
  }

  static void numbersAndRecords(Shapes shapes) {
    assert shapes.power(new Shapes.FloatComplex(1, 1), 2).equals(new Shapes.FloatComplex(0, 2));
    fails(TreadleException.class, "not for `count=4`", () -> shapes.power(new Shapes.FloatComplex(1, 1), 4));
    assert shapes.unpack(shapes.pack(2)).NAN() == Long.MIN_VALUE;
    Shapes.Walker[] walker = {new Shapes.Walker((byte) 1, DoubleArray.zeros(2))};
    assert shapes.step(walker) == 200L << 56 && walker[0].steps() == (byte) 201;
    assert walker[0].trail().toArray()[1] == 1;
  }

  static void deviceArrays(Shapes shapes) {
    FloatBuffer buffer = ByteBuffer.allocateDirect(12).order(ByteOrder.nativeOrder()).asFloatBuffer();
    FloatArray y = FloatArray.of(new float[] {3, 4});
    var by = new Shapes.Point(10, 20);
    int[] moves = {0};
    try (var points = new Shapes.PointArray(FloatArray.wrap(buffer.position(1)), y)) {
      shapes.shift(points, by, moves);
      shapes.shift(points, by, moves);
      assert buffer.get(0) == 0 && buffer.get(2) == 20 && y.toArray()[1] == 44 && moves[0] == 2;

      var frozen = new Shapes.PointArray(FloatArray.wrap(buffer.asReadOnlyBuffer()), y);
      fails(TreadleException.class, "read-only", () -> shapes.shift(frozen, by, moves));
      fails(TreadleException.class, "twice", () -> shapes.shift(new Shapes.PointArray(y, y), by, moves));
      var uneven = new Shapes.PointArray(FloatArray.zeros(3), y);
      fails(TreadleException.class, "points.y", () -> shapes.shift(uneven, by, moves));
      assert y.toArray()[1] == 44;
    }
    fails(IllegalStateException.class, "closed", y::toArray);
    fails(IllegalArgumentException.class, "direct", () -> FloatArray.wrap(FloatBuffer.allocate(1)));
    fails(IllegalArgumentException.class, "2 elements", () -> IntArray.of(new int[2], 3, 1));
    fails(IllegalArgumentException.class, "int[][]", () -> IntArray.of(new float[1][1]));
    fails(TreadleException.class, "`x`", () -> shapes.rowSums(IntArray.zeros(4)));
  }

  static void threads(Shapes shapes) {
    IntArray shared = IntArray.of(new int[] {1, 2, 3, 4}, 2, 2);
    assert IntStream.range(0, 200).parallel().map(i -> shapes.rowSums(shared).all()).sum() == 2000;
  }

  static void unclosedArraysAreCollected() {
    var first = new WeakReference<>(IntArray.zeros(100 << 20));
    IntArray.zeros(1);
    assert first.get() == null;
  }

  static DoubleArray one(double number) {
    return DoubleArray.of(new double[] {number});
  }

  static void vanDeHulst(Mcml mcml) {
    var slab = new Mcml.LayerArray(one(1), one(10), one(90), one(0.75), one(0.02));
    try (var light = mcml.simulate(slab, 1, 1, new Mcml.Grid(0.01, 0.01, 2, 10, 1), 100_000)) {
      assert Math.abs(light.diffuse().value() - 0.09739) < 0.003;
    }
  }

  public static void main(String[] words) {
    assert Device.available().contains("cpu:portable");
    fails(TreadleException.class, "no device `abacus`", () -> Device.open("abacus"));
    primitiveArrays(new Shapes());
    for (String name : Device.available()) {
      Shapes shapes = new Shapes(Device.open(name));
      primitiveArrays(shapes);
      numbersAndRecords(shapes);
      deviceArrays(shapes);
      threads(shapes);
      vanDeHulst(new Mcml(Device.open(name)));
    }
    unclosedArraysAreCollected();
    // OpenCL's driver has left the JVM its signals.
    fails(ArithmeticException.class, "zero", () -> System.exit(7 / words.length));
    System.out.println("Java called the exports on " + Device.available());
  }
}
