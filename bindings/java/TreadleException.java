package treadle;

/** A fault in a Treadle program, an argument that it cannot take, or a missing device. */
public final class TreadleException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TreadleException(String message) {
    super(message);
  }

  /** JNI's own strings are not UTF-8, so the bridge hands over bytes. */
  TreadleException(byte[] message) {
    this(Native.text(message));
  }
}
