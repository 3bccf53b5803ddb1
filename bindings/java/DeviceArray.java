package treadle;

import java.lang.ref.Cleaner;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Arrays;

/**
 * A row-major array outside the Java heap. It moves to a device when a call needs it there, and
 * stays until it is read. Close it to free its memory at once.
 *
 * <p>Unsigned elements have the bits of Java's signed ones. Complex elements are one more axis, of
 * their real and imaginary parts.
 */
public abstract class DeviceArray implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  /** The collector cannot see native memory, so it is called after this much is left open. */
  private static final long MAX_UNCLOSED_BYTES = 256L << 20;

  private static long unclosedBytes;

  private final Class<?> element;
  private final long bytes;
  private final int elementBytes;
  private final long handle;
  private final Cleaner.Cleanable cleanable;
  private boolean isClosed;

  DeviceArray(Class<?> element, int elementBytes, long handle) {
    this.element = element;
    this.elementBytes = elementBytes;
    this.handle = handle;
    cleanable = CLEANER.register(this, () -> Native.free(handle));
    bytes = count(Native.shape(handle)) * elementBytes;
    synchronized (Native.class) {
      if (unclosedBytes > MAX_UNCLOSED_BYTES) {
        unclosedBytes = 0;
        System.gc();
      }
      unclosedBytes += bytes;
    }
  }

  /** {@return the extent of each axis} */
  public final long[] shape() {
    synchronized (Native.class) {
      return Native.shape(handle());
    }
  }

  /** {@return a copy with Java arrays inside each other, such as a {@code float[][]} for two axes} */
  public final Object toNested() {
    int[] extents = Arrays.stream(shape()).mapToInt(DeviceArray::length).toArray();
    Object target = Array.newInstance(element, extents);
    copyTo(target);
    return target;
  }

  /**
   * Copies the elements out.
   *
   * @param target a primitive array of as many elements, or arrays of arrays with this shape
   */
  public final void copyTo(Object target) {
    copy(target, false);
  }

  /**
   * Replaces the elements.
   *
   * @param source a primitive array of as many elements, or arrays of arrays with this shape
   */
  public final void copyFrom(Object source) {
    copy(source, true);
  }

  /** Frees the memory. Any later use of the array is an error. */
  @Override
  public final void close() {
    synchronized (Native.class) {
      unclosedBytes = Math.max(unclosedBytes - (isClosed ? 0 : bytes), 0);
      isClosed = true;
      cleanable.clean();
    }
  }

  /** It is good only while the lock of {@code Native} is held. */
  final long handle() {
    if (isClosed) {
      throw new IllegalStateException("the array is closed");
    }
    return handle;
  }

  /** Of a Java array, judging by its first rows. */
  static long[] shapeOf(Object nested) {
    long[] shape = new long[nested.getClass().getName().lastIndexOf('[') + 1];
    Object row = nested;
    for (int axis = 0; axis < shape.length && row != null; axis++) {
      shape[axis] = Array.getLength(row);
      row = row instanceof Object[] rows && rows.length > 0 ? rows[0] : null;
    }
    return shape;
  }

  static long borrow(Buffer buffer, int elementBytes, boolean hasNativeOrder, long[] shape) {
    if (!buffer.isDirect() || !hasNativeOrder) {
      throw new IllegalArgumentException("the buffer must be direct, with ByteOrder.nativeOrder()");
    }
    long[] extents = shape.length == 0 ? new long[] {buffer.remaining()} : shape;
    requireLength(buffer.remaining(), count(extents));
    long firstByte = (long) buffer.position() * elementBytes;
    return Native.borrow(elementBytes, extents, buffer, firstByte, buffer.isReadOnly());
  }

  static long count(long[] shape) {
    return Arrays.stream(shape).reduce(1, Math::multiplyExact);
  }

  static int length(long count) {
    if (count > Integer.MAX_VALUE) {
      throw new TreadleException("a Java array cannot hold " + count + " elements");
    }
    return (int) count;
  }

  private static void requireLength(long length, long wanted) {
    if (length != wanted) {
      throw new IllegalArgumentException(
          "there are " + length + " elements where the shape has " + wanted);
    }
  }

  private void copy(Object nested, boolean isIncoming) {
    long[] shape = nested instanceof Object[] ? shape() : new long[] {count(shape())};
    Class<?> wanted = Array.newInstance(element, new int[shape.length]).getClass();
    if (nested.getClass() != wanted) {
      throw new IllegalArgumentException(
          "expected a " + wanted.getSimpleName() + ", not a " + nested.getClass().getSimpleName());
    }
    synchronized (Native.class) {
      copyRows(nested, shape, 0, 0, isIncoming);
    }
  }

  /** Gives the byte after those that it copied. */
  private long copyRows(Object nested, long[] shape, int axis, long firstByte, boolean isIncoming) {
    requireLength(Array.getLength(nested), shape[axis]);
    if (nested instanceof Object[] rows) {
      long next = firstByte;
      for (Object row : rows) {
        next = copyRows(row, shape, axis + 1, next, isIncoming);
      }
      return next;
    }
    Native.copy(handle(), firstByte, nested, shape[axis] * elementBytes, isIncoming);
    return firstByte + shape[axis] * elementBytes;
  }
}
