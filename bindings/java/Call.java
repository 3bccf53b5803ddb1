package treadle;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;

/** The numbers and arrays that go into one call and come out. It is for generated classes alone. */
public final class Call {
  private final long function;
  private final List<LongSupplier> leaves = new ArrayList<>();
  private final List<Object> changed = new ArrayList<>();
  private long[] results;
  private int next;

  Call(long function) {
    this.function = function;
  }

  public void put(long number) {
    leaves.add(() -> number);
  }

  public void put(boolean truth) {
    put(truth ? 1 : 0);
  }

  public void put(float number) {
    put(Float.floatToRawIntBits(number));
  }

  public void put(double number) {
    put(Double.doubleToRawLongBits(number));
  }

  public void put(DeviceArray array) {
    leaves.add(Objects.requireNonNull(array, "an array is null")::handle);
  }

  /** Takes note of a Java array that an {@code inout} copy will be written to. */
  public void changes(Object array) {
    if (changed.contains(array)) {
      throw new TreadleException("one array is passed twice as `inout`");
    }
    changed.add(array);
  }

  public void run(Device device) {
    // No array can be closed between the reading of its handle and the end of the call.
    synchronized (Native.class) {
      long[] bits = new long[leaves.size()];
      for (int i = 0; i < bits.length; i++) {
        bits[i] = leaves.get(i).getAsLong();
      }
      results = Native.call(function, device.name, device.threads, bits);
    }
    Reference.reachabilityFence(leaves);
  }

  public long takeLong() {
    return results[next++];
  }

  public int takeInt() {
    return (int) takeLong();
  }

  public short takeShort() {
    return (short) takeLong();
  }

  public byte takeByte() {
    return (byte) takeLong();
  }

  public boolean takeBoolean() {
    return takeLong() != 0;
  }

  public float takeFloat() {
    return Float.intBitsToFloat(takeInt());
  }

  public double takeDouble() {
    return Double.longBitsToDouble(takeLong());
  }
}
