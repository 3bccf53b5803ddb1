package treadle;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.Buffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Consumer;

/** The runtime. Its arrays may share memory, so one thread at a time is let in. */
final class Native {
  static {
    unpack(Native.class, "libtreadle_runtime.so", System::load);
    unpack(Native.class, "libtreadle_jni.so", System::load);
  }

  private Native() {}

  /** Gives {@code load} the path of a short-lived copy of a library in the jar. */
  static void unpack(Class<?> owner, String name, Consumer<String> load) {
    try (InputStream library = owner.getResourceAsStream("/native/" + name)) {
      if (library == null) {
        throw new TreadleException("the jar of " + owner.getName() + " lacks native/" + name);
      }
      Path folder = Files.createTempDirectory("treadle");
      Path file = folder.resolve(name).toAbsolutePath();
      try {
        Files.copy(library, file, StandardCopyOption.REPLACE_EXISTING);
        load.accept(file.toString());
      } finally {
        Files.deleteIfExists(file);
        Files.delete(folder);
      }
    } catch (IOException error) {
      throw new UncheckedIOException("cannot unpack " + name + " into java.io.tmpdir", error);
    }
  }

  static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static String text(byte[] bytes) {
    return new String(bytes, StandardCharsets.UTF_8);
  }

  /** The names of the available devices, a line each. */
  static synchronized native byte[] devices();

  /** The name of the device that {@code name} stands for. */
  static synchronized native byte[] open(byte[] name, int threads);

  static synchronized native long code(byte[] path, byte[] module);

  static synchronized native long function(long code, byte[] label);

  /** A leaf is an array's handle or a number's bits, and so is a result. */
  static synchronized native long[] call(long function, byte[] device, int threads, long[] leaves);

  static synchronized native long zeros(int elementBytes, long[] shape);

  static synchronized native long borrow(
      int elementBytes, long[] shape, Buffer buffer, long firstByte, boolean isReadOnly);

  static synchronized native long[] shape(long array);

  /** Copies all of {@code row} to or from the array, from {@code firstByte} of that on. */
  static synchronized native void copy(
      long array, long firstByte, Object row, long bytes, boolean intoArray);

  static synchronized native void free(long array);
}
